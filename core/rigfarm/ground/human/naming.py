"""What each thing is in the library, what colour it has, and what to call it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.ground.human.things import Story, Thing
from rigfarm.ground.imaging import grown, lit_color
from rigfarm.ground.tabletop.describing import FOODS
from rigfarm.model import Array, Floats
from rigfarm.model.likeness import color_word
from rigfarm.optics import to_linear, to_srgb

WHITE = 0.85
"""What the brightest of a room reflects."""
NOUNS = {"cup_lid": "lid"} | dict.fromkeys(("block", "bar", "jar", "peg", *FOODS), "object")
"""Most kinds stand in for anything of their form, and so are no name for a real thing."""
ALSO_CALLED = {
    "tray": ("box", "bin", "basket", "container", "lid"),
    "cup": ("mug", "glass"),
    "cup_lid": ("cap", "cover"),
}
LONGEST_NAME = 40


@dataclass(frozen=True)
class Likeness:
    """A thing in words."""

    name: str
    noun: str
    kind: str
    color: Floats


def white_of(image: Array) -> Floats:
    """How the camera shows white under the room's light, in linear RGB."""
    light = to_linear(image[::4, ::4].reshape(-1, 3) / 255)
    palest = light[light.min(axis=1) >= np.quantile(light.min(axis=1), 0.99)]
    return np.asarray(np.median(palest, axis=0).clip(0.02) / WHITE)


def is_lid(thing: Thing) -> bool:
    """Whether it is round and flat, and at some time lay on something round of about its width."""
    body = thing.rests[0].body
    under = [rest.support.rests[0].body for rest in thing.rests if rest.support and rest.relation == "on"]
    flat = body.size[2] < 0.5 * body.size[0] and body.size[1] > 0.85 * body.size[0]
    return flat and any(
        it.form.round and 0.85 < body.size[0] / it.size[0] < 1.3 and it.size[2] > 1.5 * body.size[2] for it in under
    )


def likenesses(story: Story, white: Floats, given: Sequence[str]) -> dict[Thing, Likeness]:
    """`given` are the recording's own words for things, which are used where it is plain which is which."""
    colors = {thing: _color(thing, white) for thing in story.things}
    kinds = {thing: _kind(story, thing, color_word(colors[thing].tolist())) for thing in story.things}
    nouns = _given_nouns(story, kinds, given)
    found, used = {}, Counter[str]()
    for thing, kind in kinds.items():
        noun, color = nouns.get(thing, NOUNS.get(kind, kind)), color_word(colors[thing].tolist())
        noun = noun if color in noun.split() else f"{color} {noun}"
        used[noun] += 1
        name = noun.replace(" ", "_") + (f"_{used[noun]}" if used[noun] > 1 else "")
        found[thing] = Likeness(name, noun, kind, colors[thing])
    return found


def _color(thing: Thing, white: Floats) -> Floats:
    """The usual colour of its better lit half, as a material would have it."""
    seen = next(outline.sighting for rest in thing.rests for outline in rest.outlines)
    inner = ~grown(~seen.mask, 1.5)
    light = to_linear(seen.view.image[inner if inner.any() else seen.mask] / 255) / white
    return to_srgb(lit_color(light).clip(0, 1))


def _kind(story: Story, thing: Thing, color: str) -> str:
    body = thing.rests[0].body
    (length, width, height), kinds = body.size, body.form.kinds
    bears = [other for other in story.things if any(rest.support is thing for rest in other.rests)]
    if is_lid(thing):
        return "cup_lid"
    if not body.form.round and "block" in kinds:
        return "tray" if thing.hollow else "bar" if length > 2 * width and not bears else "block"
    if thing.hollow or any(map(is_lid, bears)):
        return "cup" if height > 0.7 * length else "bowl"
    if bears:
        return "plate" if body.dished else "jar"
    if foods := [kind for kind in kinds if kind in FOODS]:
        return next((kind for kind in foods if color in FOODS[kind]), foods[-1])
    return str(kinds[body.form.unlikeness(body.size[None])[:, 0].argmin()]).replace("drum", "jar")


def _given_nouns(story: Story, kinds: dict[Thing, str], given: Sequence[str]) -> dict[Thing, str]:
    words = [" ".join(re.findall(r"[^\W_]+", each.lower()))[:LONGEST_NAME].strip() for each in given]
    words = [each for each in dict.fromkeys(words) if each and each not in ("table", "tablecloth")]
    nouns: dict[Thing, str] = {}
    for exact in (True, False):
        for word in list(words):
            last = word.split()[-1]
            fitting = [
                it
                for it, kind in kinds.items()
                if last in ((kind, NOUNS.get(kind)) if exact else ALSO_CALLED.get(kind, ()))
            ]
            if len(fitting := [it for it in fitting if it not in nouns]) == 1:
                nouns[fitting[0]] = word
                words.remove(word)
    moved = [thing for thing in story.things if len(thing.rests) > 1 and thing not in nouns]
    return nouns | ({moved[0]: words[0]} if len(moved) == len(words) == 1 else {})
