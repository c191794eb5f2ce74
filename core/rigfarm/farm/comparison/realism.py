"""How far pictures are from real ones: the kernel inception distance (KID), on DINOv2's features."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from rigfarm.errors import RigfarmError
from rigfarm.model import Array, Floats, Recording, Scene

MODEL = "facebook/dinov2-small"
SHORTER_SIDE, CROP = 256, 224
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
"""How the model's pictures were prepared when it was trained."""
MOST_FRAMES, FEWEST_FRAMES = 40, 4
"""Of each camera, from the recording and from each farm."""
Features = Callable[[Sequence[Array]], Floats]
"""From `cropped` pictures to a unit vector for each."""


def load_features() -> Features:
    """DINOv2, downloaded if this is the first time. Raises `RigfarmError` with the reason why it cannot be had."""
    try:
        import torch
        import transformers
    except ImportError as error:
        raise RigfarmError(f'it needs {error.name}: pip install "rigfarm[vision]".') from error
    transformers.logging.disable_progress_bar()
    try:
        model = _pretrained(transformers.Dinov2Model).eval()
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise RigfarmError(f"{MODEL} is not in the Hugging Face cache, and was not downloaded: {reason}") from error

    def features(pictures: Sequence[Array]) -> Floats:
        found = []
        for start in range(0, len(pictures), 8):
            batch = ((np.stack(pictures[start : start + 8]) / 255 - MEAN) / DEVIATION).astype(np.float32)
            with torch.inference_mode():
                found.append(model(pixel_values=torch.from_numpy(batch).permute(0, 3, 1, 2)).pooler_output.numpy())
        vectors = np.concatenate(found).astype(np.float64)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return features


def _pretrained(kind: Any) -> Any:
    try:
        return kind.from_pretrained(MODEL, local_files_only=True, use_safetensors=True)
    except OSError:
        return kind.from_pretrained(MODEL, use_safetensors=True)


def cropped(rgb: Array) -> Array:
    """The middle square of a picture, at the model's size."""
    scale = SHORTER_SIDE / min(rgb.shape[:2])
    small = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    top, left = ((side - CROP) // 2 for side in small.shape[:2])
    return small[top : top + CROP, left : left + CROP].copy()


def kid(a: Floats, b: Floats) -> float:
    """1,000 times the unbiased squared distance between two samples' distributions, under a cubic kernel."""

    def mean_kernel(x: Floats, y: Floats, itself: bool) -> float:
        values = (x @ y.T / x.shape[1] + 1) ** 3
        return float(values[~np.eye(len(x), dtype=bool)].mean() if itself else values.mean())

    return 1000 * (mean_kernel(a, a, True) + mean_kernel(b, b, True) - 2 * mean_kernel(a, b, False))


def evenly(among: Sequence[int], most: int) -> tuple[int, ...]:
    """The middles of equal parts of a sequence."""
    count = min(most, len(among))
    return tuple(among[(2 * k + 1) * len(among) // (2 * count)] for k in range(count))


def unused_frames(recording: Recording, scenes: Iterable[Scene]) -> dict[str, tuple[int, ...]]:
    """By camera, frames that gave none of the Scenes a plate, a texture or a reference.

    They are told by number alone, since a recording may have been renamed since it was calibrated.
    """
    scenes, found = list(scenes), {}
    for name, camera in recording.cameras.items():
        count = len(camera.images)
        used = {k for scene in scenes for each in scene.frames_used if each.camera == name for k in each.frames}
        moments = [each.progress * (count - 1) for scene in scenes for each in scene.references]
        used |= {round(moment) for moment in moments}
        found[name] = evenly([index for index in range(count) if index not in used], MOST_FRAMES)
    return {name: frames for name, frames in found.items() if len(frames) >= FEWEST_FRAMES}


class Realism:
    """A recording's features, against which farms are measured."""

    def __init__(self, recording: Recording, frames: Mapping[str, Sequence[int]], features: Features) -> None:
        self._features = features
        self._real = {
            name: features([cropped(each) for each in recording.cameras[name].images.read(indices)])
            for name, indices in frames.items()
        }

    def distances(self, pictures: Mapping[str, Sequence[Array]]) -> dict[str, float]:
        """KID for each camera that the recording has too, and else for "all" cameras' pictures taken together."""
        pairs = {name: (each, self._real[name]) for name, each in pictures.items() if name in self._real}
        everything = [each for several in pictures.values() for each in several]
        pairs = pairs or {"all": (everything, np.concatenate(list(self._real.values())))}
        return {
            name: kid(self._features(ours), real) for name, (ours, real) in pairs.items() if len(ours) >= FEWEST_FRAMES
        }
