"""Refusing a mesh file or its texture before it is parsed, which takes tens of times its size."""

import re
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model.assets import Image

MAX_TEXTURE_PIXELS = 8192**2
KEPT_TEXTURE_SIDE = 1024


def check_triangles(count: int, most: int) -> None:
    """Raise `InputError` for too many. The caller names the file."""
    if count > most:
        raise InputError(f"it has {count} triangles, and the limit is {most}. Simplify it.")


def least_triangles(kind: str, content: bytes) -> int:
    """As many as the bytes of an STL, OBJ or PLY file show, at least. Other formats are counted once parsed."""
    if kind == "stl":
        stated = int.from_bytes(content[80:84], "little")
        return stated if len(content) == 84 + 50 * stated else content.count(b"endfacet")
    if kind == "ply" and (stated_faces := re.search(rb"element face ([0-9]{1,18})", content[: 1 << 16])):
        return int(stated_faces[1])
    return content.count(b"\nf ") if kind == "obj" else 0


def texture_of(picture: Any) -> Image:
    """From a Pillow image that is yet to be decoded."""
    if picture.width * picture.height > MAX_TEXTURE_PIXELS:
        raise InputError(f"its texture is {picture.width}x{picture.height}, and the limit is 8192x8192 pixels.")
    picture = picture.convert("RGB")
    picture.thumbnail((KEPT_TEXTURE_SIDE, KEPT_TEXTURE_SIDE))
    return Image(np.asarray(picture))
