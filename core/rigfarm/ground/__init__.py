"""From a recording to a Scene."""

from rigfarm.ground.calibration import calibrate
from rigfarm.ground.outcome import Calibration, CameraOutcome
from rigfarm.ground.scene_file import load_scene

__all__ = ["Calibration", "CameraOutcome", "calibrate", "load_scene"]
