"""Reads a look's free text: which words describe the table, the walls, the floor and the light."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from rigfarm.model import Vec3
from rigfarm.optics import vocabulary as v
from rigfarm.optics.appearance import Figure, rounded

KNOWN = frozenset().union(
    v.COLORS, v.SHADES, v.SUBSTANCES, v.FIGURES, v.SIZES, v.GLOSSES, v.LAMPS, v.NOUNS, v.JOINS, v.FILLERS
)
LONGEST_PHRASE = 3
_TOKEN = re.compile(r"#[0-9a-f]{6}\b|[^\W_]+|[^\w\s\-'\"()\u2018\u2019\u201c\u201d_]")
_STOPS = {":": "is", "=": "is", ",": ",", "&": "and", "/": "and", ";": ".", ".": ".", "+": ".", "!": "."}


@dataclass
class Wish:
    """What is asked of one surface, or of the light."""

    colors: list[Vec3] = field(default_factory=list)
    substance: v.Substance | None = None
    usual: v.Substance | None = None
    """What its noun implies."""
    figure: Figure | None = None
    ink: int | None = None
    """Which of the colours is the figure's, if the words say."""
    size: float = 1.0
    shade: float = 0.0
    """What is left over for the material's own colour."""
    roughness: float | None = None
    lamps: list[v.Lamp] = field(default_factory=list)


@dataclass
class Reading:
    """All that a text asks for."""

    wishes: dict[v.Target, Wish] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    misplaced: list[tuple[str, v.Target]] = field(default_factory=list)
    """Known words that cannot describe their target, or that contradict an earlier one."""


def phrases(text: str, known: Collection[str] = KNOWN) -> list[str]:
    """The words and signs of a text, in lower case, with each known phrase as one."""
    words = _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold().replace("\n", "."))
    found = []
    while words:
        length = next((n for n in range(LONGEST_PHRASE, 1, -1) if " ".join(words[:n]) in known), 1)
        found.append(" ".join(words[:length]))
        words = words[length:]
    return found


@lru_cache(maxsize=8)
def read_words(text: str) -> Reading:
    """What a text asks for. The result is shared, and must not be changed."""
    words = [_STOPS.get(word, word) for word in phrases(text)]
    reading = Reading(unknown=[word for word in words if word not in {*KNOWN, ",", "."} and not _color(word)])
    # "Light" before a colour or a material is a shade, unless it ends a description of the light.
    for index, (before, word, after) in enumerate(zip(["", *words], words, [*words[1:], ""], strict=False)):
        described = _color(after) or after in v.SUBSTANCES or v.NOUNS.get(after, ("light",))[0] != "light"
        if word == "light" and described and not (_color(before) or before in v.LAMPS):
            words[index] = "pale"
    for target, described_by in _attached([word for word in words if word not in {*v.FILLERS, *reading.unknown}]):
        for before, word in zip(["", *described_by], described_by, strict=False):
            # Some words can only be about the light, wherever they stand.
            about = "light" if word in v.LAMPS and not _of_surface(word) and word not in ("warm", "cool") else target
            wish = reading.wishes.setdefault(about, Wish())
            if not (_add_to_light if about == "light" else _add_to_surface)(wish, word):
                reading.misplaced.append((word, about))
            elif word in v.FIGURES and _color(before) and (word.endswith("s") or len(wish.colors) > 1):
                wish.ink = len(wish.colors) - 1
    reading.wishes = {target: wish for target, wish in reading.wishes.items() if wish != Wish()}
    return reading


def _attached(words: list[str]) -> Iterator[tuple[v.Target, list[str]]]:
    """Runs of words, each with what it describes."""
    runs = list(_runs(words))
    targets = [next((v.NOUNS[word][0] for word in run if word in v.NOUNS), None) for run, _ in runs]
    for index in reversed(range(len(runs) - 1)):
        # "Red and white tablecloth", "dim, warm light".
        (run, join), target = runs[index], targets[index + 1]
        unfinished = run[-1] not in v.FIGURES or not any(targets[:index])
        if not targets[index] and join in ("and", ",", "on") and (unfinished or join == "on") and _fits(run, target):
            targets[index] = target
    last: v.Target | None = None
    for (run, join), target in zip(runs, targets, strict=True):
        if not target and last and _fits(run, last):
            target = last
        elif not target:
            target = "light" if any(word in v.LAMPS for word in run) and _fits(run, "light") else "table"
        yield target, run
        last = None if join == "." else target


def _runs(words: list[str]) -> Iterator[tuple[list[str], str]]:
    """Runs with at most one target's nouns, each with the word that joins it to the next."""
    run: list[str] = []
    for word in [*words, "."]:
        if word in v.JOINS or word in ",.":
            if run:
                yield run, word
            run = []
            continue
        nouns = [index for index, each in enumerate(run) if each in v.NOUNS]
        if word in v.NOUNS and nouns and v.NOUNS[run[nouns[-1]]][0] != v.NOUNS[word][0]:
            yield run[: nouns[-1] + 1], ""
            run = run[nouns[-1] + 1 :]
        run.append(word)


def _fits(run: list[str], target: v.Target | None) -> bool:
    if target == "light":
        return all(word in v.LAMPS or word in v.SHADES or _color(word) for word in run)
    return target is not None and all(_of_surface(word) for word in run)


def _of_surface(word: str) -> bool:
    return bool(_color(word)) or any(word in each for each in (v.SHADES, v.SUBSTANCES, v.FIGURES, v.SIZES, v.GLOSSES))


def _color(word: str) -> Vec3 | None:
    if len(word) == 7 and word[0] == "#":
        return rounded([value / 255 for value in bytes.fromhex(word[1:])])
    return v.COLORS.get(word)


def shaded(color: Vec3, shade: float) -> Vec3:
    """A colour, part of the way to white or, below zero, to black."""
    return rounded([value + shade * (1 - value if shade > 0 else value) for value in color])


def _add_to_light(wish: Wish, word: str) -> bool:
    if color := _color(word):
        if wish.colors or max(color) < 0.25:
            return False
        wish.colors.append(shaded(color, wish.shade))
    elif word in v.LAMPS:
        new = v.LAMPS[word]
        if any(_opposed(old, new) for old in wish.lamps):
            return False
        wish.lamps.append(new)
    elif word in v.SHADES and word not in v.NOUNS:
        wish.shade = v.SHADES[word]
    else:
        return word in v.NOUNS
    return True


def _opposed(a: v.Lamp, b: v.Lamp) -> bool:
    """Whether two words that each say one thing say the opposite, as "warm" and "cool" do."""
    said = [[index for index, value in enumerate(lamp) if value is not None] for lamp in (a, b)]
    return a != b and said[0] == said[1] and len(said[0]) <= 2


def _add_to_surface(wish: Wish, word: str) -> bool:
    if color := _color(word):
        wish.colors.append(shaded(color, wish.shade))
        wish.shade = 0.0
        return len(wish.colors) <= 2
    if word in v.SUBSTANCES:
        # Of "oak wood" the first says more, and a cloth lies on whatever the table is made of.
        new = v.SUBSTANCES[word]
        if wish.substance and new.pattern != "cloth":
            return wish.substance.pattern in (new.pattern, "cloth") or (
                new.pattern == "stone" and wish.substance.pattern == "marble"
            )
        wish.substance = new
    elif word in v.FIGURES:
        if wish.figure not in (None, v.FIGURES[word]):
            return False
        wish.figure = v.FIGURES[word]
    elif word in v.NOUNS:
        wish.usual = v.SUBSTANCES.get(v.NOUNS[word][1] or "", wish.usual)
    elif word in v.SHADES:
        wish.shade = v.SHADES[word]
    elif word in v.SIZES:
        wish.size = v.SIZES[word]
    elif word in v.GLOSSES:
        wish.roughness = v.GLOSSES[word]
    else:
        return False
    return True
