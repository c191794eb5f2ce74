"""All that passes from an expert to its host."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from rigfarm.expert.requests import Request, Skill
from rigfarm.expert.snapshot import Snapshot
from rigfarm.model import Data
from rigfarm.model.families import any_of, import_all

__all__ = ["Cause", "Reply", "Snapshot", "Together", "tame"]

MOST_ERROR_CHARACTERS = 1000
Cause = Literal["expert_error", "expert_time", "expert_memory"]

import_all("rigfarm.expert.skills")
if TYPE_CHECKING:
    AnySkill = Skill
else:
    AnySkill = any_of(Skill, "skill")


class Together(Request):
    """Skills at once. Those of one arm follow each other."""

    skill: Literal["together"] = "together"
    skills: Annotated[tuple[AnySkill, ...], Field(min_length=1, max_length=64)]


if TYPE_CHECKING:
    AnyRequest = Request
else:
    AnyRequest = any_of(Request, "skill")


class Reply(Data):
    """An expert's answer to a snapshot: a request, an error, or neither when it has finished."""

    request: AnyRequest | None = None
    error: str | None = None
    cause: Cause = "expert_error"
    """Of the error."""


def tame(text: str, most: int = MOST_ERROR_CHARACTERS) -> str:
    """A stranger's text, cut to a length, with escapes for what a terminal would obey or a file could not hold."""
    shown = "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text[: most + 1])
    return shown if len(shown) <= most else shown[: most - 3] + "..."
