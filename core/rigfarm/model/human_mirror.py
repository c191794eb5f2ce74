"""A person's recording as seen in a mirror, which turns a right-handed demonstration into a left-handed one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model.data import Array, Floats
from rigfarm.model.human import SIDES, Label
from rigfarm.model.recording import Frames, RecordedCamera, Recording

_PAIRS = {"left": "right", "leftmost": "rightmost", "clockwise": "counterclockwise"}
_OPPOSITES = _PAIRS | {second: first for first, second in _PAIRS.items()}
_HANDED = re.compile(r"(?<![a-z])(?:(?:left|right)(?:most)?|((?:counter|anti)[- ]?)?clockwise)(?![a-z])", re.I | re.A)
# A reflection alone would leave left-handed axes, so one of each frame's own axes is turned round as well.
_ABOUT_X, _ABOUT_Z = np.diag([-1.0, 1, 1, 1]), np.diag([1.0, 1, -1, 1])


def mirrored(recording: Recording) -> Recording:
    """The same with the world's x reversed, the frames flipped as they are read, and left and right exchanged."""
    if (person := recording.person) is None:
        raise InputError(f"{recording.path}: only a person's recording can be mirrored, and this is a robot's.")

    def reflected(world_from_joint: Floats) -> Floats:
        return _ABOUT_X @ world_from_joint @ _ABOUT_Z

    others = zip(SIDES, (person.hands[side] for side in reversed(SIDES)), strict=True)
    twin = replace(
        person,
        world_from_camera=_ABOUT_X @ person.world_from_camera @ _ABOUT_X,
        hands={side: replace(hand, world_from_joint=reflected(hand.world_from_joint)) for side, hand in others},
        body={
            _swapped(name): replace(joint, world_from_joint=reflected(joint.world_from_joint))
            for name, joint in person.body.items()
        },
        objects=tuple(map(_swapped, person.objects)),
        labels={name: _swapped_label(label) for name, label in person.labels.items()},
    )
    return replace(
        recording,
        person=twin,
        cameras={name: _flipped(camera, person.size[0]) for name, camera in recording.cameras.items()},
        instruction=recording.instruction and _swapped(recording.instruction),
        notices=tuple(re.sub(r"(?<=he )(left|right)(?= hand)", _opposite, each) for each in recording.notices),
    )


def _opposite(match: re.Match[str]) -> str:
    word = match[0]
    other = _OPPOSITES.get(word.lower(), "clockwise")
    return other.upper() if word.isupper() else other.capitalize() if word[0].isupper() else other


def _swapped(text: str) -> str:
    return _HANDED.sub(_opposite, text)


def _swapped_label(label: Label) -> Label:
    if isinstance(label, tuple):
        return tuple(map(_swapped, label))
    return _swapped(label) if isinstance(label, str) else label


def _flipped(camera: RecordedCamera, width: int) -> RecordedCamera:
    assert camera.K is not None
    flip = np.array([[-1.0, 0, width - 1], [0, 1, 0], [0, 0, 1]])
    images = camera.images.frames if isinstance(camera.images, _Flipped) else _Flipped(camera.images)
    return replace(camera, images=images, K=flip @ camera.K @ _ABOUT_X[:3, :3])


@dataclass(frozen=True)
class _Flipped:
    frames: Frames

    def __len__(self) -> int:
        return len(self.frames)

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        import cv2

        return (cv2.flip(frame, 1) for frame in self.frames.read(indices))

    def label(self, index: int) -> str:
        return self.frames.label(index)
