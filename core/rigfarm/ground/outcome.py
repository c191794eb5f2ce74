"""What a calibration found, and words for its messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from rigfarm.model import Data, Scene, SceneCamera
from rigfarm.model.semantics import Semantics

NAMED = 12


def listed(names: Sequence[str]) -> str:
    """Names for a message; the report has them all."""
    rest = len(names) - NAMED
    return ", ".join(names[:NAMED]) + (f" and {rest} more" if rest > 0 else "")


def amount(value: float, unit: str, sign: str = "") -> str:
    """In the units that people use."""
    return f"{np.degrees(value):{sign}.1f}°" if unit == "rad" else f"{1000 * value:{sign}.0f} m{unit}"


class CameraOutcome(Data):
    """How one camera of the recording fared."""

    verdict: Literal["good", "poor", "assumed", "left out"]
    """`assumed` is a wrist camera whose pose the recording leaves open; one that is `left out` is not in the scene."""
    iou: float | None = None
    """The mean of `iou_by_frame`, bad stills included."""
    iou_by_frame: Mapping[str, float] = {}
    """The overlap of the drawn robot with its mask, or else with what changed in the picture, by frame."""
    residual: float | None = None
    """Pixels by which a drawn edge, or a point that a wrist camera followed, usually misses."""
    agreement: float | None = None
    """The share of the picture's edges near the drawn robot's that lie on them."""
    followed: float | None = None
    """The share of the moving points that go where the joints take them. Shadows and objects are among the rest."""
    bad_stills: tuple[str, ...] = ()
    """The frames that contradict the fit, and were left out of it."""


@dataclass(frozen=True, kw_only=True)
class Found:
    """What became of one camera."""

    camera: SceneCamera | None
    outcome: CameraOutcome
    messages: Sequence[str]


class Calibration(Data):
    """A scene, and how far to trust it."""

    scene: Scene
    good: bool
    """Whether a camera was fitted well, every fixed camera was, and none was poor or blind."""
    cameras: Mapping[str, CameraOutcome]
    messages: tuple[str, ...]
    """What the user should know or do, a sentence or two each."""
    report: Path
    semantics: Semantics | None = None
    """What the person did, if it was a person's recording."""
    task: Path | None = None
    """The folder of the task that repeats it, if one was written."""
