"""Where each quantity of a Scene came from, and how well it is known."""

from collections.abc import Iterable, Mapping
from typing import Literal

from pydantic import NonNegativeFloat

from rigfarm.errors import suggest
from rigfarm.model.data import Data, Vec2


class Provenance(Data):
    """Where a quantity came from."""

    label: Literal["measured", "fitted", "assumed", "unknown"]
    note: str = ""
    uncertainty: Mapping[str, NonNegativeFloat] = {}
    """Of a fitted quantity: a standard deviation for each of its units, such as `{"m": 0.004, "rad": 0.002}`."""
    range: Mapping[str, Vec2] = {}
    """Of an assumed quantity: for each of its units, how far below and above its value the truth may be."""


UNSTATED = Provenance(label="assumed", note="No origin was given.")


def completed(given: Mapping[str, Provenance], needed: Iterable[str], fields: Iterable[str]) -> dict[str, Provenance]:
    """Provenance by field, in which what is needed and was not given is assumed."""
    valid = [name for name in fields if name != "provenance"]
    for name in given:
        if name not in valid:
            raise ValueError(f'no field "{name}". {suggest(name, valid)}')
    return dict.fromkeys(needed, UNSTATED) | dict(given)
