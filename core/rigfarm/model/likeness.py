"""Library objects made to resemble real ones, and the words for their colours."""

import colorsys
from typing import Any

import numpy as np

from rigfarm.model.data import Floats, Vec3
from rigfarm.model.families import kinds_of
from rigfarm.model.objects import ObjectSpec

LIBRARY: dict[str, Any] = {
    each.model_fields["kind"].default: each
    for each in kinds_of(ObjectSpec, "kind")
    if not any(field.is_required() for field in each.model_fields.values())
}
"""By kind: the objects that need no file."""
ACROSS = ("radius", "top_radius", "bottom_radius", "width", "diameter")
UPWARDS = ("height", "depth")
HUES = {"red": 14, "orange": 42, "yellow": 68, "green": 168, "blue": 255, "purple": 300, "pink": 344}
"""The degrees at which each ends."""
COLOR_WORDS = (*HUES, "brown", "black", "grey", "gray", "white")


def color_word(color: Vec3) -> str:
    """What a person would call an sRGB colour."""
    hue, saturation, value = colorsys.rgb_to_hsv(*color)
    if saturation < 0.2 or saturation * value < 0.09:
        return "black" if value < 0.25 else "grey" if value < 0.65 else "white"
    word = next((word for word, end in HUES.items() if 360 * hue < end), "red")
    if word == "red" and saturation < 0.55 and value > 0.5:
        return "pink"
    return "brown" if word == "orange" and (value < 0.55 or saturation < 0.55) else word


def kind_of(spec: ObjectSpec) -> str:
    """As a task file names it: for an object that a tool builds, that is the tool."""
    fields = dict(spec)
    return str(fields.get("tool", fields["kind"]))


def extent_of(spec: ObjectSpec) -> Floats:
    """The edges of the box round an object."""
    return np.ptp(spec.build("object").corners, axis=0)


def resized(spec: ObjectSpec, size: Vec3) -> ObjectSpec:
    """An object that comes as near to a size as its figures allow, and weighs accordingly.

    Raises `pydantic.ValidationError` where its kind cannot be that large or that small.
    """
    before = extent = extent_of(spec)
    # Rims, caps and knobs do not grow with the rest, so one step falls short.
    for _ in range(3):
        spec = spec.but(**_stretched(dict(spec), extent, size))
        extent = extent_of(spec)
    growth = float(np.prod(extent[before > 0] / before[before > 0]))
    hollow = spec.build("object").cavity is not None
    return spec.but(mass=round(max(dict(spec)["mass"] * growth ** (2 / 3 if hollow else 1), 0.001), 4))


def _stretched(fields: dict[str, Any], extent: Floats, size: Vec3) -> dict[str, Any]:
    factors = np.where(extent > 0, size / np.maximum(extent, 1e-9), 1)
    by_field: dict[str, Any] = dict.fromkeys(ACROSS, np.sqrt(factors[0] * factors[1]))
    by_field |= dict.fromkeys(UPWARDS, factors[2])
    if "length" in fields:
        by_field = {"length": factors.max() if "radius" not in fields else factors[0]}
    if isinstance(fields.get("size"), tuple):
        by_field["size"] = factors[: len(fields["size"])]
    elif fields.get("size"):
        # A mesh or a tool's object keeps its proportions, and this is its longest edge.
        by_field["size"] = max(size) / extent.max()
    return {key: np.multiply(fields[key], by_field[key]).round(4).tolist() for key in by_field if key in fields}
