"""The number of episodes that a request asks for, as in "100 episodes of stacking the cups"."""

import re

_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate([*_UNITS.split(), "eighteen", "nineteen"], 1)}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_FACTORS = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000}
_WORD = "|".join([*_VALUES, "dozen", "hundred", "thousand"])
_COUNT = re.compile(
    rf"(?<![\w.,-])(?P<count>[0-9]{{1,3}}(?:[,. ][0-9]{{3}}){{1,2}}|[0-9]{{1,9}}(?: ?(?:k|hundred|thousand))?"
    rf"|(?:a )?(?:{_WORD})(?:(?:[ -]| and )(?:{_WORD})){{0,8}})"
    r" (?:(?:good|verified|successful|clean|robot|training|new) )*"
    r"(?:episodes?|demonstrations?|demos?|trajector(?:y|ies)|rollouts?)\b(?P<of> (?:of|where|in which|showing)\b|:)?",
    re.IGNORECASE,
)
_ORDER = re.compile(r"(?:please|i|we|want|need|make|me|us|give|get|collect|generate|record|create|produce|\W)*", re.I)


def split_count(request: str) -> tuple[int | None, str]:
    """The count, if there is one, and the request without it. So a larger count extends the same farm."""
    if not (found := _COUNT.search(request)):
        return None, request
    before, after = request[: found.start()], request[found.end() :]
    rest = after if _ORDER.fullmatch(before) else f"{before.rstrip(' ,;:(')} {after.lstrip(' )')}"
    return _number(found["count"].lower()), rest.strip(" ,;:")


def _number(text: str) -> int:
    total = 0
    for word in re.findall(r"[a-z]+|[0-9]+", re.sub(r"(?<=[0-9])[,. ](?=[0-9])", "", text)):
        if factor := _FACTORS.get(word):
            total += (total % 1000 or 1) * factor - total % 1000
        else:
            total += int(word) if word.isdecimal() else _VALUES.get(word, 0)
    return total
