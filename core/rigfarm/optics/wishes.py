"""Finishes and light, as a look's words ask for them."""

import numpy as np

from rigfarm.model import Vec3
from rigfarm.optics import vocabulary as v
from rigfarm.optics.appearance import Finish, Light, Lighting, Motif, rounded
from rigfarm.optics.srgb import LUMINANCE, to_linear
from rigfarm.optics.wording import Wish, shaded

REPEAT = {"checked": 0.06, "chessboard": 0.1, "striped": 0.06, "dotted": 0.07, "grid": 0.05}
"""Metres after which each figure repeats on a table."""
SATURATION = 0.52
"""How much of a coloured lamp's light has its colour. A camera still tells red from green under the rest."""
BRIGHTEST_CHANNEL = 1.3


def wished_finish(wish: Wish, otherwise: Finish, seed: int, scale: float = 1.0) -> Finish:
    """A surface as it is asked for. Walls and floors have their patterns at a larger `scale`."""
    substance = wish.usual if wish.usual and wish.usual.pattern == "cloth" else wish.substance or wish.usual
    if wish.substance and substance and wish.substance.pattern == substance.pattern:
        substance = wish.substance
    if not (substance or wish.colors or wish.figure):
        color, accent = shaded(otherwise.color, wish.shade), shaded(otherwise.accent, wish.shade)
        return otherwise.but(color=color, accent=accent, roughness=wish.roughness or otherwise.roughness)
    substance = substance or v.SUBSTANCES["laminate"]
    ground, ink = _ground_and_ink(wish, substance)
    # The pattern darkens the colour by 0.4 of the contrast on average, and wood's grain is redder than its ground.
    lightest = np.multiply(ground, 1 / (1 - 0.25 * substance.contrast)).clip(0, 1)
    darkest = lightest * (1 - substance.contrast * np.array((0.75, 1, 1.25) if substance.pattern == "wood" else 1))
    if lightest.max() < 0.3:
        lightest, darkest = darkest, lightest + 0.5 * substance.contrast
    period = scale * (0.48 if substance.pattern == "cloth" else 0.8)
    repeats = max(round(period / (scale * wish.size * REPEAT[wish.figure])), 1) if wish.figure else 1
    return Finish(
        pattern=substance.pattern,
        color=rounded(lightest),
        accent=rounded(darkest),
        period=period,
        roughness=wish.roughness or substance.roughness,
        seed=seed,
        motif=Motif(figure=wish.figure, color=ink, repeats=repeats) if wish.figure else None,
    )


def _ground_and_ink(wish: Wish, substance: v.Substance) -> tuple[Vec3, Vec3]:
    colors = wish.colors[:2]
    if not wish.figure:
        ground = rounded(np.mean(colors, axis=0)) if colors else substance.color
        return shaded(ground, wish.shade), ground
    if len(colors) == 2:
        darker = int(np.argmin(np.dot(colors, LUMINANCE)))
        ink = darker if wish.figure == "checked" else 0 if wish.ink == 0 else 1
        return colors[1 - ink], colors[ink]
    asked = shaded(colors[0], wish.shade) if colors else None
    # Dots and lines cover little, so a lone colour is their ground's: but not in "red dots".
    if asked and wish.ink is None and wish.figure in ("dotted", "grid"):
        return asked, _against(asked)
    if asked and np.abs(np.subtract(asked, substance.color)).max() < 0.2:
        return _against(asked), asked
    return substance.color, asked or _against(substance.color)


def _against(color: Vec3) -> Vec3:
    return v.COLORS["white"] if np.dot(color, LUMINANCE) < 0.7 else v.COLORS["charcoal"]


def wished_lighting(wish: Wish, otherwise: Lighting) -> Lighting:
    """The light as it is asked for. What the words leave open stays as it was."""
    said = {name: value for lamp in wish.lamps for name, value in lamp._asdict().items() if value is not None}
    x, y, z = otherwise.key.direction
    azimuth = np.radians(said["azimuth_degrees"]) if "azimuth_degrees" in said else np.arctan2(y, x)
    elevation = np.radians(said["elevation_degrees"]) if "elevation_degrees" in said else np.arcsin(z)
    level, direct = otherwise.level, otherwise.key.strength * z / otherwise.level
    directness, brightness = said.get("directness", direct), said.get("brightness", 1.0)
    rest = brightness * (1 - directness) / (1 - direct)
    strength = brightness * level * directness / np.sin(elevation)
    return Lighting(
        key=lamp_at(azimuth, elevation, strength, said.get("softness", otherwise.key.softness)),
        fill=otherwise.fill.but(strength=round(otherwise.fill.strength * rest, 3)),
        ambient=round(otherwise.ambient * rest, 3),
        kelvin=said.get("kelvin", 6500.0 if wish.colors else otherwise.kelvin),
        color=_filter(wish.colors[0]) if wish.colors else otherwise.color,
    )


def lamp_at(azimuth: float, elevation: float, strength: float, softness: float = 0.1) -> Light:
    """A lamp, from the angles of the way to it."""
    direction = np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)
    return Light(direction=rounded(direction), strength=round(strength, 3), softness=round(softness, 3))


def _filter(color: Vec3) -> Vec3:
    passed = to_linear(1 - SATURATION + SATURATION * np.divide(color, max(*color, 1e-3)))
    return rounded(passed * min(1 / (passed @ LUMINANCE), BRIGHTEST_CHANNEL))
