"""A look: how episodes should appear, in the user's words."""

import difflib
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from pydantic import StringConstraints

from rigfarm.errors import InputError, suggest
from rigfarm.model import Data, Scene
from rigfarm.optics.vocabulary import NOT_LOOKS
from rigfarm.optics.wording import KNOWN, Reading, phrases, read_words

Word = Literal["plain", "real", "random"]
WORDS: tuple[Word, ...] = get_args(Word)
LONGEST_TEXT = 500
_RULE = "A look changes the table, the room and the light, and never geometry, objects or timing."
_CHOICES = 'Choices: plain, real, random, real+random, or words such as "red checked tablecloth, blue light".'


class Look(Data):
    """Appearance only: it never changes geometry, objects or timing."""

    words: tuple[Word, ...]
    text: Annotated[str, StringConstraints(max_length=LONGEST_TEXT)] = ""
    """What the user wrote beside those, whole."""

    def __str__(self) -> str:
        return "+".join([*self.words, self.text] if self.text else self.words)


def parse_look(text: str | None, scene: Scene | None) -> Look:
    """Read a word, free text, or a sum such as `real+random`. With a Scene, all that names no word is `real`."""
    if text is None:
        return Look(words=("real",) if scene else ("random",))
    _check_characters(text)
    parts = [part.strip() for part in text.split("+")]
    given = {part.lower() for part in parts if part.lower() in WORDS}
    free = [part for part in parts if part.lower() not in WORDS]
    for part in free:
        _check_text(part)
    if "plain" in given and len(given) > 1:
        raise InputError(f'--look: "{text}" adds to "plain", which stands alone or with free text. {_CHOICES}')
    if "real" in given and scene is None:
        raise InputError('--look: "real" needs --scene, which `rigfarm calibrate` makes. Without one: plain, random.')
    given = given or ({"real"} if scene else set())
    return Look(words=tuple(word for word in WORDS if word in given), text="+".join(free))


def check_look(look: Look, renderer: str, *, any_text: bool = False, objects: Iterable[str] = ()) -> None:
    """Refuse text that names one of a task's `objects`, and, unless a renderer takes any text, what it cannot draw."""
    nouns = {word for name in objects for word in phrases(name) if len(word) > 2 and word.isalpha()} - KNOWN
    named = [word for word in phrases(look.text) if {word, word.removesuffix("s"), word.removesuffix("es")} & nouns]
    if named:
        raise InputError(
            f"--look: {_listed(named)}: that is among the task's objects, which task.yaml describes. {_RULE}"
        )
    if look.text and not any_text and (faults := _faults(read_words(look.text), "real" in look.words)):
        way_out = "docs/looks.md lists the words that it can. --renderer video takes any text."
        raise InputError(f"--look: the {renderer} renderer cannot draw {'; '.join(faults)}. {way_out}")


def _check_characters(text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"--look: {len(text)} characters, and a look has at most {LONGEST_TEXT}.")
    if any(unicodedata.category(each) in ("Cc", "Cs") and not each.isspace() for each in text):
        raise InputError("--look: not plain UTF-8 text.")


def _check_text(text: str) -> None:
    words = [word for word in phrases(text) if word[-1].isalnum()]
    if not words:
        raise InputError(f'--look: no look "{text}". {_CHOICES}')
    # Even a renderer that takes any text is not to be handed a slip of the keyboard.
    if all(
        word in WORDS or (word not in KNOWN and difflib.get_close_matches(word, WORDS, cutoff=0.74)) for word in words
    ):
        nearest = suggest(text.lower(), [*WORDS, "real+random"]).partition("Choices")[0]
        raise InputError(f'--look: no look "{text}". {nearest}{_CHOICES}')
    if refused := [word for word in phrases(text, NOT_LOOKS) if word in NOT_LOOKS]:
        subjects = " and ".join(dict.fromkeys(NOT_LOOKS[word] for word in refused))
        raise InputError(f"--look: {_listed(refused)}: that is about {subjects}. {_RULE}")


def _faults(reading: Reading, real: bool) -> list[str]:
    faults = [", ".join(_with_hint(word) for word in dict.fromkeys(reading.unknown))] if reading.unknown else []
    faults += [f'"{word}" with what else is said of the {target}' for word, target in reading.misplaced]
    for target, wish in reading.wishes.items():
        if real and target in ("walls", "floor"):
            faults.append(f'other {target} under "real", which photographs them (write "random+" before the words)')
        elif target != "light" and not wish.figure and wish.size != 1:
            faults.append(f"another size of {target}, but only of checks, stripes, dots or a grid")
        elif target != "light" and not wish.figure and len(wish.colors) > 1:
            faults.append(f"two colours on the {target} without checks, stripes, dots or a grid")
    return faults or ([] if reading.wishes else ["words that ask for no colour, pattern, material or light"])


def _with_hint(word: str) -> str:
    if word in WORDS:
        return f'"{word}" (write "{word}+" before the other words)'
    nearest = difflib.get_close_matches(word, sorted(KNOWN), n=1, cutoff=0.8)
    return f'"{word}" (did you mean "{nearest[0]}"?)' if nearest else f'"{word}"'


def _listed(words: Iterable[str]) -> str:
    return ", ".join(f'"{word}"' for word in dict.fromkeys(words))
