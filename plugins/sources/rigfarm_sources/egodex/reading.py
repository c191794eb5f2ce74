"""What one EgoDex file holds, in Rigfarm's axes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import HAND_JOINTS, BodyJoint, Floats, Label, Side, TrackedHand, are_rigid, tracked_hand
from rigfarm_sources.egodex import layout
from rigfarm_sources.egodex.layout import CAMERA, CONFIDENCES, INTRINSIC, TRANSFORMS
from rigfarm_sources.episodes import MAX_PERSON_FRAMES

MAX_LABEL = 1000
"""Characters of a text, and texts of a list."""


class Episode:
    """An open file."""

    def __init__(self, file: Any, path: Path) -> None:
        self._file, self._path = file, path
        shape = getattr(file.get(f"{TRANSFORMS}/{CAMERA}"), "shape", None) or (0,)
        self.length: int = shape[0]
        if not self.length:
            raise InputError(f"{path}: {TRANSFORMS}/{CAMERA}: missing or empty. It holds the camera's pose a frame.")
        if self.length > MAX_PERSON_FRAMES:
            raise InputError(f"{path}: {self.length} frames, over the limit of {MAX_PERSON_FRAMES}. Cut it into tasks.")

    def intrinsics(self, size: tuple[int, int]) -> Floats:
        """K, which must suit a video of this width and height."""
        K = self._numbers(INTRINSIC, (3, 3))
        if not (np.isfinite(K).all() and K[0, 0] > 0 < K[1, 1] and np.allclose(K[2], (0, 0, 1))):
            raise InputError(f"{self._path}: {INTRINSIC}: expected [[fx, 0, cx], [0, fy, cy], [0, 0, 1]].")
        if (np.abs(K[:2, 2] / size - 0.5) > 0.1).any():
            raise InputError(
                f"{self._path}: {INTRINSIC}: its centre, ({K[0, 2]:g}, {K[1, 2]:g}), is far from that of the "
                f"{size[0]}x{size[1]} video. If that was resized, use the original, or scale the matrix with it."
            )
        return K

    def camera(self) -> Floats:
        """`world_from_camera`."""
        poses = self._poses(CAMERA)
        for frame in np.flatnonzero(~are_rigid(poses))[:1]:
            raise InputError(
                f"{self._path}: {TRANSFORMS}/{CAMERA}: frame {frame} is no 4x4 rotation and translation. "
                "Cut the clip to where the headset was tracked."
            )
        return poses

    def hand(self, side: Side, fps: float) -> TrackedHand:
        """A hand that the file has no joint of is never seen."""
        keys = layout.hand_keys(side)
        if not any(key in self._file[TRANSFORMS] for key in keys):
            return tracked_hand(np.zeros((self.length, len(HAND_JOINTS), 4, 4)), None, fps)
        poses, ratings = np.stack([self._poses(key) for key in keys], axis=1), [self._confidence(key) for key in keys]
        wrist = ratings[0]
        confidence = None if wrist is None else np.stack([wrist if each is None else each for each in ratings], axis=1)
        return tracked_hand(poses, confidence, fps)

    def body(self) -> tuple[dict[str, BodyJoint], tuple[str, ...]]:
        """The joints that have a pose in every frame, and a notice of the others."""
        stored = {name: self._poses(key) for name, key in layout.BODY.items() if key in self._file[TRANSFORMS]}
        body = {
            name: BodyJoint(world_from_joint=poses, confidence=self._confidence(layout.BODY[name]))
            for name, poses in stored.items()
            if are_rigid(poses).all()
        }
        broken = ", ".join(layout.BODY[name] for name in stored if name not in body)
        return body, (f"Left out, since some frames lack their poses: {broken}.",) * bool(broken)

    def labels(self) -> dict[str, Label]:
        """The root attributes that are texts, numbers or lists of texts."""
        found = {name: _label(self._file.attrs[name]) for name in self._file.attrs}
        return {name: label for name, label in found.items() if label is not None}

    def _poses(self, key: str) -> Floats:
        stored = self._numbers(f"{TRANSFORMS}/{key}", (self.length, 4, 4))
        with np.errstate(invalid="ignore"):
            return layout.WORLD_FROM_ARKIT @ stored @ layout.stored_from_joint(key)

    def _confidence(self, key: str) -> Floats | None:
        key = f"{CONFIDENCES}/{key}"
        return self._numbers(key, (self.length,)) if key in self._file else None

    def _numbers(self, key: str, shape: tuple[int, ...]) -> Floats:
        found = getattr(table := self._file.get(key), "shape", None)
        if found and found != shape and found[1:] == shape[1:] and key != INTRINSIC:
            raise InputError(
                f"{self._path}: the frame counts differ: {key} has {found[0]} rows, and {TRANSFORMS}/{CAMERA} has "
                f"{self.length}. Each needs a row for every frame."
            )
        if found != shape or table.dtype.kind not in "fiu":
            problem = "missing" if table is None else f"its shape is {found}" if found != shape else "holds no numbers"
            raise InputError(f"{self._path}: {key}: {problem}. Expected {' x '.join(map(str, shape))} numbers.")
        return np.asarray(table, dtype=np.float64)


def instruction_in(labels: Mapping[str, Label]) -> str | None:
    """A reversible task has a description for each direction."""
    second = labels.get("llm_type") == "reversible" and str(labels.get("which_llm_description")) in ("2", "2.0")
    texts = [labels.get("llm_description2" if second else "llm_description"), labels.get("description")]
    return next((text.strip() for text in texts if isinstance(text, str) and text.strip() not in ("", "None")), None)


def objects_in(labels: Mapping[str, Label]) -> tuple[str, ...]:
    """The names of things."""
    names = labels.get("llm_objects")
    return names if isinstance(names, tuple) else (names,) if isinstance(names, str) else ()


def _label(value: object) -> Label | None:
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "OSU":
        return tuple(str(_label(each)) for each in value[:MAX_LABEL])
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str | bytes):
        content = value.encode(errors="surrogateescape") if isinstance(value, str) else value
        return content.decode(errors="replace").replace("\0", "")[:MAX_LABEL]
    return value if isinstance(value, bool | int | float) else None
