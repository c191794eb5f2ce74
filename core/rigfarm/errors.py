"""Errors that users are meant to read."""

import difflib
from collections.abc import Iterable


class RigfarmError(Exception):
    """The work could not be done, and the message says why. The command line exits with status 1."""


class InputError(RigfarmError):
    """Bad input. The message names the file, the field and the valid choices; the command line exits with status 2."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest valid name, and the others."""
    choices = list(valid)
    if not choices:
        return "There are none to choose from."
    nearest = difflib.get_close_matches(name, choices, n=1)
    hint = f'Did you mean "{nearest[0]}"? ' if nearest else ""
    return f"{hint}Choices: {', '.join(choices)}."
