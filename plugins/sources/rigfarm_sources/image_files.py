"""Frames with a file each."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array
from rigfarm_sources.sizes import MAX_IMAGE_BYTES, MAX_SIDE, check_size

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM")
CHECKED_FILES = 200
"""Of more files than this, an even sample is checked at once, and the others when they are read."""
MAX_LABELS = 16


class ImageFiles:
    """Image files of one size."""

    def __init__(self, files: Sequence[Path], origin: str, masks: bool) -> None:
        self._files, self._origin, self._masks = files, origin, masks
        self._unique_names = len({file.name for file in files}) == len(files)
        with _opened(files[0]) as image:
            self.size: tuple[int, int] = image.size
        for index in np.unique(np.linspace(0, len(files) - 1, CHECKED_FILES).round().astype(int)):
            with self._open(index) as image:
                _check_whole(image)

    def __len__(self) -> int:
        return len(self._files)

    def label(self, index: int) -> str:
        """The file's name, with its folder's where the name alone is not enough."""
        file = self._files[index]
        return file.name if self._unique_names else f"{file.parent.name}/{file.name}"

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        """RGB bytes, or booleans for masks."""
        for index in indices:
            try:
                with self._open(index) as image:
                    pixels = _mask(image) if self._masks else _rgb(image)
            except InputError as error:
                raise InputError(f"{self._origin}: {error}") from error
            yield pixels

    @contextmanager
    def _open(self, index: int) -> Iterator["Image"]:
        with _opened(self._files[index]) as image:
            if image.size != self.size:
                sizes = ["{}x{}".format(*size) for size in (image.size, self.size)]
                raise InputError(f"{self._files[index]}: is {sizes[0]}, but {self.label(0)} is {sizes[1]}.")
            yield image


def decode_image(content: bytes, label: Path, size: tuple[int, int] | None = None) -> Array:
    """RGB bytes from an image file's content. `label` is what to call it, and `size` what it must be."""
    with _opened(label, content) as image:
        if size and image.size != size:
            raise InputError(f"{label}: is {image.size[0]}x{image.size[1]}, but the first is {size[0]}x{size[1]}.")
        return _rgb(image)


@contextmanager
def _opened(path: Path, content: bytes | None = None) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    file = path if content is None else io.BytesIO(content)
    try:
        if (path.stat().st_size if content is None else len(content)) > MAX_IMAGE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_IMAGE_BYTES >> 20} MiB.")
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=FORMATS) as image:
            check_size(path, image.size)
            yield image
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: larger than the limit of {MAX_SIDE} pixels a side.") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not an image, or cut off. Formats: {', '.join(FORMATS)}.") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        reason = getattr(error, "strerror", None) or "cut off or damaged. Copy it again, or drop that frame"
        raise InputError(f"{path}: {reason}.") from error


def _check_whole(image: "Image") -> None:
    if image.format == "PNG":
        image.verify()
    else:
        # A JPEG decodes several times faster at an eighth of its size.
        image.draft(None, (1, 1))
        image.load()


def _rgb(image: "Image") -> Array:
    if image.mode.startswith("I"):
        return np.repeat((np.asarray(image) >> 8).astype(np.uint8)[..., None], 3, axis=2)
    return np.array(image.convert("RGB"))


def _mask(image: "Image") -> Array:
    """True where a cut-out is opaque, where a label is not zero, or where a soft or lossy mask is over half."""
    pixels = np.asarray(image.convert("RGB") if image.mode == "P" else image)
    if image.mode in ("RGBA", "LA"):
        alpha = pixels[..., -1]
        pixels = alpha if alpha.min() < alpha.max() else pixels[..., :-1]
    levels = pixels.max(axis=2) if pixels.ndim == 3 else pixels
    if image.format == "JPEG":
        return levels > max(levels.max() / 2, 32)
    distinct = np.unique(levels[::2, ::2])
    soft = len(distinct) > MAX_LABELS or (len(distinct) > 2 and distinct[-1] == 255)
    return levels > (levels.max() / 2 if soft else 0)
