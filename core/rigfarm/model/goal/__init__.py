"""`goal.yaml`: what a successful episode is, as typed predicates. `rigfarm.verify.judge` evaluates them."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from rigfarm.model.data import Data
from rigfarm.model.families import any_of, import_all
from rigfarm.model.goal.predicate import Predicate

import_all(__name__)
if TYPE_CHECKING:
    AnyPredicate = Predicate
else:
    AnyPredicate = any_of(Predicate, "type")


class Goal(Data):
    """Success."""

    version: Literal[1]
    all: Annotated[tuple[AnyPredicate, ...], Field(min_length=1, max_length=200)]
