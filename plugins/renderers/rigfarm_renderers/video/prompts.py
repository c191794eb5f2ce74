"""A chunk's prompt. It says what is in view and how it looks: told the task, a model draws its end too early."""

import colorsys
import json
from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from rigfarm.model import Array, Camera, EpisodeModel, Floats, Item, triangulate
from rigfarm.optics import Appearance
from rigfarm_renderers.video.canvas import Canvas
from rigfarm_renderers.video.carrier import color_of
from rigfarm_renderers.video.settings import Text

LEAST_SHARE = 0.0005
"""Of a panel, for a thing to be named."""
_HUES = {15: "red", 42: "orange", 70: "yellow", 170: "green", 195: "teal", 255: "blue", 290: "purple", 340: "pink"}
"""By the degree at which each ends."""
_GREYS = {0.2: "black", 0.42: "dark grey", 0.65: "grey", 0.84: "light grey"}
_SURFACES = {"plain": "matt", "wood": "wooden", "cloth": "cloth-covered", "tiles": "tiled", "brushed": "brushed metal"}
_NOUNS = {"mesh": "object", "roll": "bread roll", "scale": "kitchen scale", "button": "push button"}
_NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}


def free_text(appearance: Appearance) -> str:
    """What the user wrote beside `plain`, `real` and `random`."""
    return ", ".join(part for part in appearance.look.split("+") if part not in ("plain", "real", "random"))


class Prompts:
    """One episode's."""

    def __init__(self, text: Text, model: EpisodeModel, appearance: Appearance) -> None:
        self._text, self._appearance, self._arms = text, appearance, len(model.rig.arms)
        self._objects = [text.objects.get(item.name) or _described(item) for item in model.objects]

    def appearance(self) -> str:
        """What holds for every chunk. It comes first, since a text encoder drops the end of a long prompt."""
        text, wish = self._text, " ".join(free_text(self._appearance).split())
        photographed = self._appearance.look == "real"
        setting = f"The setting is: {json.dumps(wish, ensure_ascii=False)}." if wish else ""
        drawn = "" if wish or photographed else _drawn(self._appearance)
        workcell = text.workcell if "real" in self._appearance.look.split("+") else ""
        return " ".join(filter(None, (text.style, workcell, setting, drawn, text.robot)))

    def layout(self, canvas: Canvas) -> str:
        """How the canvas is divided."""
        if len(canvas.panels) == 1:
            return "One continuous shot."
        views = _NUMBERS.get(len(canvas.panels), len(canvas.panels))
        return f"A fixed split screen of {views} synchronised views of one table, in the same light."

    def in_view(self, canvas: Canvas, seen: Mapping[str, Floats]) -> str:
        """What each panel shows, from frames x things x 2 of `Sketch.seen`."""
        cameras = self._appearance.cameras
        return " ".join(f"{_placed(canvas, name, cameras[name])} {self._things(seen[name])}." for name in canvas.panels)

    def _things(self, seen: Floats) -> str:
        visible = seen[..., 0] >= LEAST_SHARE
        arms = int(visible[:, : self._arms].sum(axis=1).max())
        things = [_counted("robot arm", arms)] if arms else []
        places: Counter[tuple[str, str]] = Counter()
        for index, name in enumerate(self._objects, self._arms):
            if visible[:, index].any():
                places[name, _whereabouts(seen[:, index, 1], visible[:, index])] += 1
        things += [f"{_counted(name, count)}{place}" for (name, place), count in places.items()]
        return f"shows only {_listed(things)}" if things else "shows only the bare workcell"


def color_name(srgb: ArrayLike) -> str:
    """What a person would call it."""
    hue, saturation, value = colorsys.rgb_to_hsv(*np.asarray(srgb, float).clip(0, 1))
    if saturation < 0.14 or value < 0.15:
        return next((name for end, name in _GREYS.items() if value < end), "white")
    name = next((name for end, name in _HUES.items() if 360 * hue < end), "red")
    if name in ("orange", "yellow") and saturation < 0.35:
        return "beige"
    if name == "orange" and (value < 0.7 or saturation < 0.62):
        return "brown" if value < 0.7 else "light brown"
    return f"dark {name}" if value < 0.35 else f"pale {name}" if saturation < 0.35 else name


def _described(item: Item) -> str:
    """By its kind and its most telling colour."""
    visuals = [visual for link in item.links for visual in link.visuals]
    surfaces = [(triangulate(each.geometry), each.material) for each in visuals]
    surfaces += [(item.cloth.mesh, item.cloth.material)] if item.cloth else []
    weights: dict[str, float] = {}
    for mesh, material in surfaces:
        a, b, c = mesh.vertices[mesh.faces].swapaxes(0, 1)
        color, area = color_of(material), np.linalg.norm(np.cross(b - a, c - a), axis=-1).sum()
        weights[color_name(color)] = weights.get(color_name(color), 0) + area * (0.03 + np.ptp(color))
    noun = _NOUNS.get(item.kind, item.kind.replace("_", " "))
    return f"{max(weights, key=weights.__getitem__)} {noun}" if weights else noun


def _drawn(appearance: Appearance) -> str:
    table, kelvin = appearance.table, appearance.lighting.kelvin
    top = _counted(f"{color_name(table.mean_color)} {_SURFACES.get(table.pattern, table.pattern)} top", 1)
    return f"The table has {top}, under {'warm' if kelvin < 5500 else 'cool' if kelvin > 7200 else 'neutral'} light."


def _placed(canvas: Canvas, name: str, camera: Camera) -> str:
    kind = "a still camera" if camera.fixed else "a camera that moves with the robot"
    if len(canvas.panels) == 1:
        return f"The view, from {kind},"
    panel = canvas.panels[name]
    tops = sorted({each.top for each in canvas.panels.values()})
    lefts = sorted(each.left for each in canvas.panels.values() if each.top == panel.top)
    row = _among(tops.index(panel.top), len(tops), "top", "bottom", "row")
    column = _among(lefts.index(panel.left), len(lefts), "left", "right", "column")
    return f"The {f'{row} {column}'.strip()} view, from {kind},"


def _among(index: int, count: int, first: str, last: str, unit: str) -> str:
    if count > 3:
        return f"{unit} {index + 1}"
    return "" if count == 1 else first if index == 0 else last if index == count - 1 else "middle"


def _whereabouts(across: Floats, visible: Array) -> str:
    """Edges have no colour, so this is what tells like things apart."""
    if visible.mean() < 0.8:
        return " part of the time"
    sides = (" on the left", " in the middle", " on the right")
    first, last = (sides[int(np.digitize(each, (0.4, 0.6)))] for each in across[np.flatnonzero(visible)[[0, -1]]])
    return first if first == last else f" that starts{first}"


def _counted(noun: str, count: int) -> str:
    if count == 1:
        return f"{'an' if noun[:1] in 'aeiou' else 'a'} {noun}"
    return f"{_NUMBERS.get(count, count)} {noun}{'es' if noun.endswith(('s', 'x', 'ch', 'sh')) else 's'}"


def _listed(things: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(things[:-1]), things[-1])))
