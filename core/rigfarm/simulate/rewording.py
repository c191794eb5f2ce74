"""A task's sentences, after some of its objects have changed their colour or their kind."""

import logging
import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from rigfarm.errors import InputError
from rigfarm.model import Task
from rigfarm.model.axes import Wording
from rigfarm.model.likeness import COLOR_WORDS, color_word, kind_of
from rigfarm.model.objects import ObjectSpec

log = logging.getLogger(__name__)

WAY_OUT = "Say what is to be done with --instruction."


class _Words(NamedTuple):
    color: str
    noun: str

    @classmethod
    def of(cls, spec: ObjectSpec) -> "_Words":
        return cls(color_word(dict(spec)["color"]), kind_of(spec).replace("_", " "))


def reworded(task: Task, specs: Mapping[str, ObjectSpec], changed: Sequence[str]) -> tuple[str, Wording | None]:
    """The instruction, and the other wordings that can be made true of `specs`. The rest are dropped."""
    if not changed:
        return task.instruction, task.axes.wording
    before = {name: _Words.of(spec) for name, spec in task.objects.items()}
    after = {name: _Words.of(spec) for name, spec in specs.items()}
    for a, b in combinations(specs, 2):
        if after[a] == after[b] and before[a] != before[b]:
            raise InputError(f'--bind: "{a}" and "{b}" would both be called the {" ".join(after[a])}. {WAY_OUT}')
    sentences = [task.instruction, *(task.axes.wording.choices if task.axes.wording else ())]
    instruction, *others = (_updated(sentence, before, after, changed) for sentence in sentences)
    if instruction is None:
        things = ", ".join(f'"{name}" is a {" ".join(after[name])}' for name in changed)
        raise InputError(f'--bind: "{task.instruction}" may not be true now that {things}. {WAY_OUT}')
    if instruction != task.instruction:
        log.warning('The instruction is now "%s" Give --instruction for another.', instruction)
    kept = tuple(dict.fromkeys(each for each in others if each))
    return instruction, task.axes.wording.but(choices=kept) if task.axes.wording and kept else None


def _updated(
    sentence: str, before: Mapping[str, _Words], after: Mapping[str, _Words], changed: Sequence[str]
) -> str | None:
    """None where it is not clear which object a word that has to change stands for."""
    swaps: dict[str, str] = {}
    for name in changed:
        old, new, rivals = before[name], after[name], [words for other, words in before.items() if other != name]
        nouns = [each for each in (f"{{{name}}}", old.noun, name.replace("_", " ")) if _says(sentence, each)]
        shared = any(each.noun == old.noun for each in rivals)
        if old.noun != new.noun and (shared or not nouns):
            return None
        for noun in nouns if not shared else ():
            said = noun if old.noun == new.noun and noun[0] != "{" else new.noun
            swaps |= {noun.lower(): said, **{f"{color} {noun}".lower(): f"{new.color} {said}" for color in COLOR_WORDS}}
        swaps[f"{{{name}}}".lower()] = new.noun
        if all(each.color != old.color for each in rivals):
            swaps[old.color] = new.color
        elif old.color != new.color and _says(sentence, old.color) and (shared or not nouns):
            return None
    pattern = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:(an?) )?({pattern})(?!\w)", lambda found: _swapped(found, swaps), sentence, flags=re.I)


def _swapped(found: re.Match[str], swaps: Mapping[str, str]) -> str:
    words = swaps.get(found[2].lower(), found[2])
    if found[1]:
        words = f"{'an' if words[0] in 'aeiou' else 'a'} {words}"
    return words[0].upper() + words[1:] if found[0][0].isupper() else words


def _says(sentence: str, words: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(words)}(?!\w)", sentence, re.I) is not None
