"""Everything that is learnt of one fixed camera: its pose, its plate, its colours and its overlays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError
from rigfarm.ground.figure import Figure
from rigfarm.ground.fit import Fit, fit_camera
from rigfarm.ground.lens import Lens
from rigfarm.ground.outcome import CameraOutcome
from rigfarm.ground.overlays import overlay
from rigfarm.ground.plates import make_plate
from rigfarm.ground.response import color_response
from rigfarm.ground.scene_file import write_png
from rigfarm.ground.search import farthest_first
from rigfarm.ground.verdict import faults_of, listed, spread_of
from rigfarm.model import Array, Camera, Image, Provenance, RecordedCamera, Recording, SceneCamera

MAX_FRAMES, MAX_PLATE_FRAMES = 40, 16
MAX_PIXELS = 80_000_000
"""Of all the frames that are used, which bounds time and memory whatever the recording's length."""
LEAST_COVER, MOST_COVER = 0.0005, 0.75


@dataclass(frozen=True, kw_only=True)
class Masks:
    """The frames of one camera that are used."""

    camera: Camera
    """Not yet placed."""
    frames: list[int]
    masks: list[Array]


@dataclass(frozen=True, kw_only=True)
class Found:
    """What became of one camera."""

    camera: SceneCamera | None
    outcome: CameraOutcome
    messages: Sequence[str]
    overlays: Sequence[tuple[str, str]] = ()
    """Each frame's label, and its overlay's path in the scene's folder."""


def read_masks(recording: Recording, name: str) -> Masks:
    """The masks of frames with varied poses. Masks that cannot be a robot's are refused."""
    recorded = recording.cameras[name]
    assert recorded.masks is not None and recorded.K is not None
    height, width = next(recorded.masks.read([0])).shape
    joints = np.hstack([arm.joints for arm in recording.arms.values()])
    frames = sorted(farthest_first(joints, min(MAX_FRAMES, MAX_PIXELS // (width * height))))
    masks = list(recorded.masks.read(frames))
    covers, field = [mask.mean() for mask in masks], f"{recording.path}: cameras.{name}.masks"
    if max(covers) < LEAST_COVER:
        raise InputError(f"{field}: they are black, or nearly. Masks are white on the robot and black elsewhere.")
    if min(covers) > MOST_COVER:
        raise InputError(f"{field}: each is mostly white. Masks are white on the robot only: invert them.")
    K, nowhere = recorded.K.tolist(), np.eye(4).tolist()
    camera = Camera(width=width, height=height, K=K, distortion=recorded.distortion, parent_from_camera=nowhere)
    return Masks(camera=camera, frames=frames, masks=masks)


def ground_camera(figure: Figure, name: str, used: Masks, folder: Path, say: Callable[[str], None]) -> Found:
    """Fit a camera, and write its overlays into the scene's folder."""
    recorded, lens = figure.recording.cameras[name], Lens(used.camera)
    images = list(recorded.images.read(used.frames))
    fit = fit_camera(figure, lens, used.frames, used.masks, say)
    faults = list(faults_of(fit))
    outcome = _outcome(fit, [recorded.images.label(frame) for frame in used.frames], poor=bool(faults))
    poses = figure.posed(used.frames, fit.widths)
    labels = [lens.bend(figure.draw(pose, lens.pinhole, fit.world_from_camera)[1]) for pose in poses]
    overlays = [(recorded.images.label(frame), f"overlays/{name}/{frame:06d}.png") for frame in used.frames]
    for (_, file), image, mask, label in zip(overlays, images, used.masks, labels, strict=True):
        write_png(folder / file, overlay(image, mask, label >= 0))
    say("painting out the robot")
    # A still that contradicts its joints may as well have a wrong mask, and would leave the robot in the plate.
    trusted = np.flatnonzero(fit.agreeing | ~fit.shown if fit.agreeing.any() else fit.shown)
    chosen = trusted[np.linspace(0, len(trusted) - 1, min(len(trusted), MAX_PLATE_FRAMES)).astype(int)]
    covered = [used.masks[i] | ((labels[i] >= 0) & fit.agreeing[i]) for i in chosen]
    plate = make_plate([images[i] for i in chosen], covered)
    response = color_response(
        figure.parts, plate.balanced, [labels[i] for i in chosen], [used.masks[i] for i in chosen], plate.pixels
    )
    blended = f"Blended from {len(chosen)} frames; {plate.invented.mean():.1%} never showed and is painted in."
    camera = SceneCamera(
        **dict(used.camera.but(parent_from_camera=fit.world_from_camera.tolist())),
        iou=outcome.iou,
        verdict="poor" if faults else "good",
        plate=Image(plate.pixels),
        response=response,
        provenance={
            **given_lens(recorded),
            "parent_from_camera": _pose_provenance(fit, faults),
            "plate": Provenance(label="measured", note=blended),
            "response": Provenance(label="fitted", note="From the robot's white, grey and black parts, and the room."),
        },
    )
    return Found(camera=camera, outcome=outcome, messages=_messages(name, outcome, faults), overlays=overlays)


def given_lens(recorded: RecordedCamera) -> dict[str, Provenance]:
    """The provenance of intrinsics that came with the recording."""
    given = Provenance(label="measured", note="Given with the recording.")
    return {"K": given, "distortion": given if recorded.distortion else Provenance(label="assumed", note="None.")}


def _outcome(fit: Fit, labels: Sequence[str], poor: bool) -> CameraOutcome:
    # Where no still agrees, the fault is not the stills'.
    bad = fit.shown & ~fit.agreeing & fit.agreeing.any()
    return CameraOutcome(
        verdict="poor" if poor else "good",
        iou=round(float(fit.overlaps[fit.shown].mean()), 4),
        iou_by_frame={labels[i]: round(float(fit.overlaps[i]), 4) for i in np.flatnonzero(fit.shown).tolist()},
        bad_stills=tuple(compress(labels, bad)),
    )


def _pose_provenance(fit: Fit, faults: Sequence[str]) -> Provenance:
    if faults:
        return Provenance(label="unknown", note=f"The best guess of a poor fit. {faults[0]}")
    note = f"To {fit.agreeing.sum()} masks, within {spread_of(fit)} if the intrinsics and the robot's model are exact."
    for arm, width in fit.widths.items():
        note += f' The gripper of "{arm}" was not recorded; an opening of {width * 1000:.0f} mm suits the masks best.'
    return Provenance(label="fitted", note=note)


def _messages(name: str, outcome: CameraOutcome, faults: Sequence[str]) -> list[str]:
    messages = [f'Camera "{name}": the fit is poor. {fault}' for fault in faults]
    if outcome.bad_stills:
        messages.append(
            f'Camera "{name}": these bad stills contradict their joints, and were left out of the fit: '
            f"{listed(outcome.bad_stills)}. Perhaps the arm was moving, or their masks are wrong."
        )
    return messages
