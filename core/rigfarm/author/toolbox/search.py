"""Finding entries by their words."""

import math
import re
from collections.abc import Sequence

from rigfarm.author.toolbox.entries import Entry

_FILLER = "a an and are as at be by for from in is it its of or that the then this to with"
_NAME, _SUMMARY, _REST = 4.0, 2.0, 1.0
"""What a word counts for, by where it stands."""


def ranked(entries: Sequence[Entry], query: str) -> list[Entry]:
    """Those that share a word with the query, best first. Rare words count for more."""
    weights = [_weights(entry) for entry in entries]
    rarity = {word: math.log(1 + len(entries) / (1 + sum(word in each for each in weights))) for word in _words(query)}
    scores = [sum(each.get(word, 0) * rare for word, rare in rarity.items()) for each in weights]
    return [entry for score, entry in sorted(zip(scores, entries, strict=True), key=lambda pair: -pair[0]) if score]


def _weights(entry: Entry) -> dict[str, float]:
    rest = f"{entry.details} {entry.origin.request if entry.origin else ''}"
    texts = ((rest, _REST), (entry.summary, _SUMMARY), (entry.name, _NAME))
    return {word: weight for text, weight in texts for word in _words(text)}


def _words(text: str) -> list[str]:
    return [_stem(word) for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in _FILLER.split()]


def _stem(word: str) -> str:
    """The same for `slide`, `slides` and `sliding`, and for `grip` and `gripped`."""
    for ending in (r"(?<=\w\w[^s])s$", r"(?<=\w{3})(ing|ed|e)$", r"(?<=(\w))\1$"):
        word = re.sub(ending, "", word)
    return word
