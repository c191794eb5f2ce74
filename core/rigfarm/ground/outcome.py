"""What a calibration found."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from rigfarm.model import Data, Scene


class CameraOutcome(Data):
    """How one camera of the recording fared."""

    verdict: Literal["good", "poor", "assumed", "left out"]
    """`good` and `poor` were fitted; `assumed` is the rig's own camera; one that is `left out` is not in the scene."""
    iou: float | None = None
    """The mean of `iou_by_frame`, bad stills included."""
    iou_by_frame: Mapping[str, float] = {}
    """The overlap of the drawn robot with its mask, for each frame that was used."""
    bad_stills: tuple[str, ...] = ()
    """The frames that contradict the fit, and were left out of it."""


class Calibration(Data):
    """A scene, and how far to trust it."""

    scene: Scene
    good: bool
    """Whether a camera was fitted, and every fixed camera was fitted well."""
    cameras: Mapping[str, CameraOutcome]
    messages: tuple[str, ...]
    """What the user should know or do, a sentence or two each."""
    report: Path
