"""Calibrate a recording's cameras and write the scene."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.ground.destination import REPORT_FILE, check_destination, replacing
from rigfarm.ground.figure import Figure
from rigfarm.ground.fixed_camera import Found, given_lens, ground_camera, read_masks
from rigfarm.ground.outcome import Calibration, CameraOutcome
from rigfarm.ground.report import write_report
from rigfarm.ground.scene_file import save_scene
from rigfarm.ground.table import assume_table
from rigfarm.model import Provenance, RecordedCamera, Recording, Rig, Scene, SceneCamera


def calibrate(recording: Recording, rig: Rig, out: Path, progress: Callable[[str], None] | None = None) -> Calibration:
    """Fit the recording's fixed cameras to its robot masks, and write the scene into the folder `out`.

    A poor fit is written too, so that its report can be read. `progress` is told each step in a few words.
    """

    def say(camera: str, step: str) -> None:
        if progress:
            progress(f"{camera}: {step}")

    check_destination(out)
    _check_fittable(recording, rig)
    fixed = [name for name, camera in recording.cameras.items() if not camera.mount]
    masks = {name: read_masks(recording, name) for name in fixed if not _lacking(recording.cameras[name])}
    figure = Figure(rig, recording)
    with replacing(out) as folder:
        found = {
            name: ground_camera(figure, name, masks.pop(name), folder, partial(say, name))
            if name in masks
            else _unfitted(name, recorded, rig)
            for name, recorded in recording.cameras.items()
        }
        cameras = {name: each.camera for name, each in found.items() if each.camera}
        table, in_view = assume_table(rig, [camera for camera in cameras.values() if camera.fixed])
        scene = Scene(cameras=cameras, table=table)
        calibration = Calibration(
            scene=scene,
            good=all(found[name].outcome.verdict == "good" for name in fixed),
            cameras={name: each.outcome for name, each in found.items()},
            messages=(
                *(message for each in found.values() for message in each.messages),
                *_assumptions(recording, rig, scene, in_view),
            ),
            report=out / REPORT_FILE,
        )
        save_scene(scene, folder)
        write_report(folder, calibration, {name: each.overlays for name, each in found.items()}, recording, rig)
    return calibration


def _lacking(camera: RecordedCamera) -> str:
    """The keys that a fit needs and the camera does not have."""
    needed = {"`masks`": camera.masks, "`intrinsics`": camera.K}
    return " and ".join(key for key, value in needed.items() if value is None)


def _check_fittable(recording: Recording, rig: Rig) -> None:
    lacks = {name: _lacking(camera) for name, camera in recording.cameras.items() if not camera.mount}
    if not lacks:
        raise InputError(f"{recording.path}: cameras: each has a `mount`, and only fixed cameras can be fitted.")
    if all(lacks.values()):
        name, keys = next(iter(lacks.items()))
        raise InputError(
            f"{recording.path}: cameras.{name}: needs {keys}. "
            "A camera is fitted to masks of the robot, with known intrinsics, and no camera here has both."
        )
    if not any(link.visuals for link in rig.links):
        raise InputError(f'The rig "{rig.name}" has no visual shapes to compare with masks.')


def _unfitted(name: str, recorded: RecordedCamera, rig: Rig) -> Found:
    """The rig's own camera of that name, if it has one, with as much as the recording knows of it."""
    reason = "it rides on an arm" if recorded.mount else f"it has no {_lacking(recorded)}"
    message, known = f'Camera "{name}" was not fitted, as {reason}.', rig.cameras.get(name)
    if known is None or name in rig.placeholders or known.fixed == bool(recorded.mount):
        messages = [f"{message} It is left out; to keep it, give the rig a camera of that name and kind."]
        return Found(camera=None, outcome=CameraOutcome(verdict="left out"), messages=messages)
    height, width, _ = next(recorded.images.read([0])).shape
    camera = known.resized(width, height)
    provenance = dict.fromkeys(("K", "parent_from_camera"), Provenance(label="assumed", note="The rig's."))
    if recorded.K is not None:
        camera = camera.but(K=recorded.K.tolist(), distortion=recorded.distortion)
        provenance |= given_lens(recorded)
    return Found(
        camera=SceneCamera(**dict(camera), provenance=provenance),
        outcome=CameraOutcome(verdict="assumed"),
        messages=[f"{message} The rig's pose is assumed."],
    )


def _assumptions(recording: Recording, rig: Rig, scene: Scene, table_in_view: bool) -> Iterator[str]:
    for arm in rig.arms:
        if arm.name not in recording.arms:
            yield f'The arm "{arm.name}" was not recorded, and is assumed to stand at home.'
    yield (
        f"The table is assumed, with its top at z = {scene.table.height:g} m. "
        "If yours is higher or lower, set table.height in scene.json."
    )
    if not table_in_view:
        yield "No fixed camera sees much of that table where the robot reaches, so tasks may find no room in view."
