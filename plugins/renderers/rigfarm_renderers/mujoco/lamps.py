"""An appearance's light for OpenGL, which adds lamps up in sRGB where real light adds up before it is encoded."""

from typing import NamedTuple

import numpy as np

from rigfarm.model import Floats
from rigfarm.optics import Lighting

GAMMA = 2.2
EVEN = 0.75
"""The share of the room's light that comes from all sides. The rest comes from above, and shows shape in shadow."""
LOWEST = 0.2
"""The sine of the elevation below which a lamp is no longer made stronger to light the table as much."""
UMBRA = 0.17
"""The radius, in radians, of the largest lamp that an arm hides wholly from the table. Shadows here have no soft
edges, so those of a larger one are made paler instead."""
UP = np.array([0.0, 0.0, 1.0])
NONE = np.zeros(3)


class Lamp(NamedTuple):
    """One of OpenGL's. The first of a list casts the shadows."""

    direction: Floats
    """Towards it."""
    diffuse: Floats
    ambient: Floats = NONE
    specular: Floats = NONE


def lamps_for(lighting: Lighting) -> list[Lamp]:
    """Lamps under which a level surface has the right sRGB, both in the light and in shadow."""
    key, fill = np.array(lighting.key.direction), np.array(lighting.fill.direction)
    room, filled, shadowed, lit = _levels(lighting)
    tint = np.maximum(lighting.tint, 0) ** (1 / GAMMA)
    return [
        Lamp(key, tint * (lit - shadowed) / max(key[2], LOWEST), specular=tint * lighting.key.strength),
        Lamp(key, tint * (shadowed - filled) / max(key[2], LOWEST)),
        Lamp(fill, tint * (filled - room) / max(fill[2], LOWEST), specular=tint * lighting.fill.strength),
        Lamp(UP, tint * (1 - EVEN) * room, ambient=tint * EVEN * room, specular=tint * 0.3 * lighting.ambient),
    ]


def seen_light(lighting: Lighting, towards_camera: Floats) -> float:
    """The mean light, before its tint, that those lamps put on what a camera sees of a robot."""
    normals = np.random.default_rng(0).normal(size=(2000, 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    # The lamp that casts shadows is hidden from about half of a robot by the rest of it.
    caster, *others = lamps_for(lighting)
    lamps = (caster._replace(diffuse=caster.diffuse / 2), *others)
    srgb = sum(lamp.ambient + np.outer(np.maximum(normals @ lamp.direction, 0), lamp.diffuse) for lamp in lamps)
    light = np.average(srgb**GAMMA, axis=0, weights=np.maximum(normals @ towards_camera, 0))
    return float(light.sum() / max(lighting.tint.sum(), 1e-6))


def matte_lamps(lighting: Lighting) -> list[Lamp]:
    """Lamps that show all red and blue in full, and level green in full only where the key light reaches it."""
    key = np.array(lighting.key.direction)
    return [Lamp(key, np.array([0, 1 / max(key[2], 1e-3), 0])), Lamp(UP, NONE, ambient=np.array([1.0, 0, 1]))]


def shadow_depth(lighting: Lighting) -> float:
    """The share of a level surface's sRGB that a full shadow takes."""
    *_, shadowed, lit = _levels(lighting)
    return 1 - shadowed / lit if lit else 0.0


def _levels(lighting: Lighting) -> list[float]:
    """The sRGB of level white under the room's light, with the fill light too, in a shadow, and out of it."""
    fill, key = (lamp.strength * max(lamp.direction[2], 0) for lamp in (lighting.fill, lighting.key))
    hidden = key * UMBRA / max(lighting.key.softness, UMBRA)
    return list(np.cumsum([lighting.ambient, fill, key - hidden, hidden]) ** (1 / GAMMA))
