"""The words of a look that every renderer can draw. docs/looks.md lists them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeVar

from rigfarm.model import Vec3
from rigfarm.optics.appearance import Figure, Pattern

T = TypeVar("T")
Target = Literal["table", "walls", "floor", "light"]


class Substance(NamedTuple):
    """A material, as it looks where no colour is asked for."""

    pattern: Pattern
    color: Vec3
    contrast: float
    """The share of the colour that the pattern's darkest places lose."""
    roughness: float


class Lamp(NamedTuple):
    """What a word changes in the light."""

    kelvin: float | None = None
    brightness: float | None = None
    directness: float | None = None
    """The share of the table's light that comes from the lamp that casts shadows."""
    softness: float | None = None
    elevation_degrees: float | None = None
    azimuth_degrees: float | None = None
    """From the world's +x, which is ahead of the robots, towards its +y, which is to their left."""


def _spelt(entries: Mapping[str, T]) -> dict[str, T]:
    return {word: value for words, value in entries.items() for word in words.split(", ")}


COLORS: dict[str, Vec3] = _spelt(
    {
        "red, reddish, scarlet, crimson": (0.78, 0.1, 0.11),
        "maroon, burgundy": (0.45, 0.09, 0.15),
        "pink, rose": (0.93, 0.56, 0.68),
        "magenta": (0.82, 0.15, 0.65),
        "purple, violet": (0.48, 0.2, 0.68),
        "lilac, lavender": (0.72, 0.62, 0.87),
        "blue, bluish": (0.13, 0.3, 0.78),
        "navy, navy blue, indigo": (0.1, 0.15, 0.38),
        "sky blue": (0.5, 0.73, 0.92),
        "cyan, turquoise, aqua": (0.2, 0.74, 0.8),
        "teal": (0.08, 0.47, 0.48),
        "green, greenish": (0.15, 0.55, 0.22),
        "lime, lime green": (0.55, 0.8, 0.2),
        "mint, mint green": (0.62, 0.87, 0.73),
        "olive, olive green": (0.44, 0.46, 0.2),
        "yellow, yellowish": (0.93, 0.82, 0.17),
        "gold, golden, amber, mustard": (0.85, 0.63, 0.15),
        "orange": (0.93, 0.48, 0.11),
        "brown": (0.45, 0.29, 0.17),
        "beige, tan, khaki": (0.8, 0.71, 0.56),
        "cream, ivory, off white": (0.92, 0.89, 0.79),
        "white": (0.92, 0.92, 0.91),
        "silver": (0.74, 0.75, 0.77),
        "grey, gray": (0.52, 0.52, 0.53),
        "charcoal": (0.22, 0.23, 0.24),
        "black": (0.1, 0.1, 0.11),
    }
)
SHADES = _spelt({"light, pale, pastel, soft": 0.45, "dark, deep": -0.42, "bright, vivid, neon": 0.0})
"""How far each moves the next colour towards white, or towards black."""
SUBSTANCES = _spelt(
    {
        "wood, wooden, timber, oak": Substance("wood", (0.72, 0.55, 0.36), 0.32, 0.5),
        "pine, birch, maple, bamboo, plywood": Substance("wood", (0.86, 0.73, 0.53), 0.28, 0.5),
        "walnut, teak": Substance("wood", (0.45, 0.3, 0.19), 0.4, 0.45),
        "mahogany, cherry": Substance("wood", (0.52, 0.25, 0.17), 0.38, 0.4),
        "cloth, fabric, linen, cotton, felt, canvas, textile": Substance("cloth", (0.9, 0.89, 0.86), 0.25, 0.95),
        "denim": Substance("cloth", (0.27, 0.37, 0.55), 0.4, 0.95),
        "stone, granite, terrazzo, speckled": Substance("stone", (0.64, 0.63, 0.62), 0.45, 0.4),
        "slate": Substance("concrete", (0.3, 0.32, 0.34), 0.35, 0.65),
        "marble": Substance("marble", (0.92, 0.91, 0.89), 0.45, 0.25),
        "concrete, cement": Substance("concrete", (0.66, 0.65, 0.63), 0.35, 0.85),
        "metal, metallic, steel, stainless steel, aluminium, aluminum": Substance(
            "brushed", (0.72, 0.73, 0.75), 0.3, 0.35
        ),
        "laminate, plastic, vinyl, melamine, plaster": Substance("laminate", (0.86, 0.86, 0.84), 0.15, 0.55),
        "rubber": Substance("laminate", (0.18, 0.18, 0.19), 0.2, 0.9),
        "cardboard, cork": Substance("concrete", (0.72, 0.57, 0.39), 0.22, 0.95),
        "tile, tiles, tiled, ceramic": Substance("tiles", (0.85, 0.85, 0.83), 0.4, 0.35),
    }
)
FIGURES: dict[str, Figure] = _spelt(
    {
        "checked, check, checks, checkered, chequered, gingham, plaid, tartan": "checked",
        "chessboard, checkerboard, chequerboard": "chessboard",
        "striped, stripe, stripes, stripy": "striped",
        "dotted, dot, dots, polka dot, polka dots, polka dotted, spotted, spots": "dotted",
        "grid, gridded, grid lines": "grid",
    }
)
SIZES = _spelt({"small, fine, thin, narrow": 0.5, "large, big, wide, broad": 2.0})
"""Of a figure."""
GLOSSES = _spelt({"glossy, shiny, polished, varnished": 0.2, "satin, brushed": 0.4, "matt, matte, rough": 0.95})
"""The roughness that each gives."""
LAMPS = _spelt(
    {
        "warm": Lamp(kelvin=4300),
        "cool, cold": Lamp(kelvin=9500),
        "neutral, natural": Lamp(kelvin=6500),
        "bright, brightly, strong, bright room": Lamp(brightness=1.35),
        "dim, dimly, dark, low, weak, dim room, dark room": Lamp(brightness=0.4),
        "soft, softly, diffuse, diffused, even": Lamp(directness=0.25, softness=0.22),
        "hard, harsh, sharp, direct": Lamp(directness=0.75, softness=0.03),
        "overhead, from above": Lamp(elevation_degrees=84),
        "side, from the side, from the left": Lamp(elevation_degrees=35, azimuth_degrees=90),
        "from the right": Lamp(elevation_degrees=35, azimuth_degrees=-90),
        "from the front": Lamp(elevation_degrees=35, azimuth_degrees=0),
        "from behind": Lamp(elevation_degrees=35, azimuth_degrees=180),
        "daylight, daytime": Lamp(kelvin=6800),
        "sunlight, sunny, sunlit, sunshine": Lamp(kelvin=5600, brightness=1.15, directness=0.72, softness=0.03),
        "overcast, cloudy": Lamp(kelvin=7500, directness=0.15, softness=0.25),
        "sunset, sunrise, evening, golden hour": Lamp(
            kelvin=3600, brightness=0.8, directness=0.55, elevation_degrees=25
        ),
        "night, moonlight": Lamp(kelvin=11000, brightness=0.25),
        "candlelight": Lamp(kelvin=2900, brightness=0.45),
        "tungsten, incandescent": Lamp(kelvin=3600),
        "fluorescent, led, office, studio": Lamp(kelvin=7200, directness=0.35, softness=0.18, elevation_degrees=75),
    }
)
NOUNS: dict[str, tuple[Target, str | None]] = _spelt(
    {
        "table, tabletop, table top, desk, desktop, bench, workbench, worktop, countertop, counter, surface": (
            "table",
            None,
        ),
        "tablecloth, table cloth, table cover": ("table", "cloth"),
        "mat": ("table", "rubber"),
        "wall, walls, wallpaper, background, backdrop, room": ("walls", None),
        "curtain, curtains": ("walls", "cloth"),
        "floor, flooring, ground": ("floor", None),
        "carpet, rug": ("floor", "cloth"),
        "light, lights, lighting, lamp, lamps, lit, illumination, glow, shadow, shadows": ("light", None),
    }
)
"""What each names, and what that is made of unless the look says."""
JOINS = frozenset(["and", "with", "under", "in", "on", "over", "by", "against", "but", "at", "plus"])
FILLERS = frozenset(
    _spelt(
        {
            "a, an, the, of, is, are, be, it, its, has, have, made, make, use, some, all, very, please": None,
            "color, colour, colored, coloured, pattern, patterned, texture, textured, grain, finish": None,
            "painted, covered, covering, plain, solid": None,
        }
    )
)
NOT_LOOKS = _spelt(
    {
        "robot, robots, arm, arms, gripper, grippers, finger, fingers, hands, wrist": "the robot",
        "camera, cameras, viewpoint, zoom, zoomed, lens, fisheye, closeup, close up, crop, cropped": "the cameras",
        "object, objects, item, items, distractor, distractors, clutter, cluttered, person, people, remove": "objects",
        "move, moves, moved, moving, motion, faster, slower, speed, reversed, shake, shaking, shaky": "motion",
        "flicker, flickering, flashing": "motion",
    }
)
"""What no look may speak of, whatever draws it."""
