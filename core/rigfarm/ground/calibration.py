"""Calibrate a recording's cameras and write the scene."""

from collections.abc import Callable
from pathlib import Path

from rigfarm.ground.destination import REPORT_FILE, check_destination, replacing
from rigfarm.ground.outcome import Calibration, CameraOutcome
from rigfarm.ground.scene_file import save_scene
from rigfarm.model import Recording, Rig, Scene, SceneTable


def calibrate(recording: Recording, rig: Rig, out: Path, progress: Callable[[str], None] | None = None) -> Calibration:
    """Fit the recording's fixed cameras to its robot masks, and write the scene into the folder `out`."""
    check_destination(out)
    scene = Scene(cameras={}, table=SceneTable(**dict(rig.table)))
    with replacing(out) as folder:
        save_scene(scene, folder)
    cameras = {name: CameraOutcome(verdict="left out") for name in recording.cameras}
    return Calibration(scene=scene, good=False, cameras=cameras, messages=(), report=out / REPORT_FILE)
