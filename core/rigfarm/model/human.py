"""What a person's recording holds beside its frames: the head camera's path, the hands and the body.

The world is in metres with z up. Its origin and heading are the headset's, and say nothing of floor or table.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from rigfarm.model.data import Array, Floats

Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")
HEAD = "head"
"""The name of a person's camera in `Recording.cameras`."""

DIGITS = ("thumb", "index", "middle", "ring", "little")
_ALONG = ("metacarpal", "knuckle", "intermediate_base", "intermediate_tip", "tip")
HAND_JOINTS = ("wrist", *(f"{digit}_{part}" for digit in DIGITS for part in _ALONG[digit == "thumb" :]))
"""25 joints: the wrist, then each digit from the palm outwards. The thumb has no metacarpal."""
HAND_PARENTS = tuple(
    index - 1 if name.split("_")[0] == HAND_JOINTS[index - 1].split("_")[0] else 0
    for index, name in enumerate(HAND_JOINTS)
)
"""The joint that each hangs from. The wrist is its own."""
FINGERTIPS = tuple(HAND_JOINTS.index(f"{digit}_tip") for digit in DIGITS)

Label = str | bool | int | float | tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class TrackedHand:
    """One hand, a row for each frame.

    On either hand, a joint's x runs along its bone towards the fingertips, and its y points the way that the palm
    faces, which is the way that it bends. So the wrist's z is on the thumb's side of a right hand, and on the little
    finger's side of a left one.
    """

    world_from_joint: Floats
    """Frames x 25 x 4 x 4, in the order of `HAND_JOINTS`. Always finite, but meaningless where not `known`."""
    confidence: Floats | None
    """Frames x 25, from 0 to 1; None where the file has none. A finger that is hidden by what it holds has little."""
    seen: Array
    """Whether the tracker had the hand in each frame."""
    bridged: Array
    """Whether each frame lies in a short gap, and was interpolated."""

    @property
    def known(self) -> Array:
        """Whether each frame can be used."""
        return self.seen | self.bridged

    @property
    def has_fingers(self) -> bool:
        """False where only the wrist was tracked."""
        return self.confidence is None or bool(self.confidence[:, 1:].any())

    @cached_property
    def joints(self) -> Floats:
        """Frames x 25 x 3 positions in the world; NaN where not `known`, and past the wrist unless it `has_fingers`."""
        tracked = np.outer(self.known, (np.arange(len(HAND_JOINTS)) == 0) | self.has_fingers)
        return np.where(tracked[..., None], self.world_from_joint[:, :, :3, 3], np.nan)

    @cached_property
    def world_from_wrist(self) -> Floats:
        """Frames x 4 x 4; NaN where not `known`."""
        return np.where(self.known[:, None, None], self.world_from_joint[:, 0], np.nan)


@dataclass(frozen=True, kw_only=True)
class BodyJoint:
    """A joint of the arms or the trunk. A headset guesses these, so they are good for masks and not for measuring."""

    world_from_joint: Floats
    """Frames x 4 x 4. x runs along the bone away from the hip, and z changes sides in a mirror, as in a hand."""
    confidence: Floats | None

    @property
    def position(self) -> Floats:
        """Frames x 3, in the world."""
        return self.world_from_joint[:, :3, 3]


@dataclass(frozen=True, kw_only=True)
class Person:
    """Row i belongs to frame i of the camera `HEAD`, which is an upright pinhole with a `K` and no distortion."""

    size: tuple[int, int]
    """The frames' width and height."""
    world_from_camera: Floats
    """Frames x 4 x 4, in OpenCV's axes."""
    hands: Mapping[Side, TrackedHand]
    """Both are there, though one may never be seen."""
    body: Mapping[str, BodyJoint] = field(default_factory=dict)
    """Those that the file has of `hip`, `spine1` to `spine7`, `neck1` to `neck4`, and for each side `<side>_shoulder`
    (the collarbone's inner end), `<side>_arm` (the shoulder joint) and `<side>_forearm` (the elbow)."""
    objects: tuple[str, ...] = ()
    """What the file calls the things in view. Names only: they may be absent, incomplete or wrong."""
    labels: Mapping[str, Label] = field(default_factory=dict)
    """All of the file's annotations, kept for conversion."""
