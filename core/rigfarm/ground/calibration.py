"""Calibrate a recording's cameras and robots, and write the scene."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from rigfarm.ground.behaviour import fit_behaviour
from rigfarm.ground.destination import REPORT_FILE, check_destination, replacing
from rigfarm.ground.fixed.findings import corrections_of, found_camera
from rigfarm.ground.fixed.fit import Fit, fit_fixed
from rigfarm.ground.moments import between
from rigfarm.ground.outcome import Calibration, CameraOutcome, Found
from rigfarm.ground.overlays import write_overlays
from rigfarm.ground.report import write_report
from rigfarm.ground.riders import Riders
from rigfarm.ground.scene_file import save_scene
from rigfarm.ground.screening import screen
from rigfarm.ground.tabletop import furnish
from rigfarm.ground.workcell import Workcell
from rigfarm.model import Corrections, Floats, RecordedArm, Recording, Rig, SceneCamera

UNSEEN = (
    "nothing in its pictures moves as a robot would. Check that its video is not frozen, "
    "and record an episode in which the arm moves through its view."
)
SWAPPED = (
    "The arms are swapped: each one's readings fit the other's place in the pictures. "
    "Exchange the two in the recording's description, or their bases in the rig."
)


def calibrate(
    recordings: Recording | Sequence[Recording],
    rig: Rig,
    out: Path,
    progress: Callable[[str], None] | None = None,
    *,
    segmenter: bool = True,
) -> Calibration:
    """Fit the cameras, the robots and the table to episodes of one workcell, and write the scene into the folder `out`.

    A poor fit is written too, so that its report can be read. `progress` is told each step in a few words.
    `segmenter` allows SAM 2 a second try at a camera that is not found without it.
    """
    episodes, say = [recordings] if isinstance(recordings, Recording) else list(recordings), progress or _quiet
    check_destination(out)
    blind = screen(episodes, rig)
    seeing = [name for name in episodes[0].cameras if name not in blind]
    riders = Riders(rig, episodes, seeing, say)
    fixed = [name for name in seeing if name not in riders.arms]
    fit = fit_fixed(rig, episodes, fixed, hints=riders.hints(), segmenter=segmenter, say=say)
    corrections, remarks = corrections_of(fit)
    found = {name: _left_out(name, why) for name, why in blind.items()}
    found |= {name: found_camera(fit, name) if name in fit.cameras else _left_out(name, UNSEEN) for name in fixed}
    true = [_corrected(each, corrections, fit) for each in episodes]
    cell = Workcell(rig=corrections.applied(rig), recordings=true, cameras=_placed(found))
    riding, points = riders.fit(cell)
    found = {name: (found | riding)[name] for name in episodes[0].cameras}
    cell = replace(cell, cameras=_placed(found))
    scene, notes = furnish(cell, say, points)
    verdicts = {name: each.outcome.verdict for name, each in found.items()}
    calibration = Calibration(
        scene=scene.but(corrections=corrections, behaviour=fit_behaviour(episodes, rig)),
        good="good" in verdicts.values()
        and "poor" not in verdicts.values()
        and all(verdicts[name] == "good" for name in (*fixed, *blind)),
        cameras={name: each.outcome for name, each in found.items()},
        messages=(
            *[SWAPPED] * fit.swapped,
            *(message for each in found.values() for message in each.messages),
            *remarks,
            *notes,
            *_assumptions(episodes, rig),
        ),
        report=out / REPORT_FILE,
    )
    with replacing(out) as folder:
        save_scene(calibration.scene, folder)
        write_report(folder, calibration, write_overlays(cell, fit.figure.moments, folder), episodes, rig)
    return calibration


def _quiet(step: str) -> None:
    """For a caller that wants no progress."""


def _left_out(name: str, why: str) -> Found:
    return Found(
        camera=None, outcome=CameraOutcome(verdict="left out"), messages=[f'Camera "{name}" is left out: {why}']
    )


def _placed(found: Mapping[str, Found]) -> dict[str, SceneCamera]:
    return {name: each.camera for name, each in found.items() if each.camera}


def _corrected(recording: Recording, corrections: Corrections, fit: Fit) -> Recording:
    """With true joints at the instant of each picture, and with the best opening of a gripper that was not recorded."""

    def in_step(rows: Floats | None, times: Floats) -> Floats | None:
        return None if rows is None else between(rows, times)

    def corrected(name: str, recorded: RecordedArm) -> RecordedArm:
        arm = fit.figure.rig.arm(name)
        times = np.arange(len(recorded.joints), dtype=np.float64) - corrections.lag * (recording.fps or 0)
        resampled, widths = partial(in_step, times=times), recorded.gripper
        if arm.gripper and widths is None:
            width = arm.gripper.max_width / 2 + fit.guess.values[fit.figure.which("width", arm=name)].sum()
            widths = np.full(len(times), np.clip(width, 0, arm.gripper.max_width))
        offsets = [corrections.joint_offsets.get(joint, 0.0) for joint in arm.joints]
        joints = between(recorded.joints, times) + np.pad(offsets, (0, recorded.joints.shape[1] - len(offsets)))
        return replace(recorded, joints=joints, gripper=resampled(widths), fingers=resampled(recorded.fingers))

    return replace(recording, arms={name: corrected(name, each) for name, each in recording.arms.items()})


def _assumptions(episodes: Sequence[Recording], rig: Rig) -> Iterator[str]:
    yield from dict.fromkeys(notice for each in episodes for notice in each.notices)
    for arm in rig.arms:
        if arm.name not in episodes[0].arms:
            yield f'The arm "{arm.name}" was not recorded, and is assumed to stand at home.'
