"""A look: how episodes should appear, in the user's words."""

from typing import Literal, get_args

from rigfarm.errors import InputError, suggest
from rigfarm.model import Data, Scene

Word = Literal["plain", "real", "random"]


class Look(Data):
    """Appearance only: it never changes geometry, objects or timing."""

    words: tuple[Word, ...]

    def __str__(self) -> str:
        return "+".join(self.words)


def parse_look(text: str | None, scene: Scene | None) -> Look:
    """Read a word, or a sum such as `real+random`. No text means `real` with a Scene, else `random`."""
    if text is None:
        return Look(words=("real",) if scene else ("random",))
    known = get_args(Word)
    given = [word.strip().lower() for word in text.split("+")]
    for word in given:
        if word not in known:
            raise InputError(f'--look: no look "{word}". {suggest(word, [*known, "real+random"])}')
    if "plain" in given and set(given) != {"plain"}:
        raise InputError(
            f'--look: "{text}" adds to "plain", which stands alone. Choices: {", ".join(known)}, real+random.'
        )
    if "real" in given and scene is None:
        raise InputError('--look: "real" needs --scene, which `rigfarm calibrate` makes. Without one: plain, random.')
    return Look(words=tuple(word for word in known if word in given))
