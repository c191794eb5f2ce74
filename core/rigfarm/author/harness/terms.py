"""What the user has allowed."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass

from rigfarm.errors import InputError
from rigfarm.protocols import Respondent

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Who is asked, and how much may be spent. Only the user sets these."""

    agent: str
    """Its name, without settings."""
    respondent: Respondent
    budget: float | None
    """US dollars for the whole job, over every run of the command."""
    rounds: int
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        if self.rounds < 1:
            raise InputError(f"--rounds: expected a whole number from 1 up, not {self.rounds}.")
        if self.budget is None:
            return
        if not 0 <= self.budget < math.inf:
            raise InputError(f"--budget: expected US dollars, from 0 up, not {self.budget}.")
        if self.respondent.price is None and self.billed:
            raise InputError(
                "--budget: the agent's price is unknown, so no budget can be kept. Give dollars for a million tokens, "
                "as in --agent claude:input_price=5,output_price=25, or leave --budget out."
            )
        if self.respondent.price is None and self.budget:
            log.warning("--budget cannot be kept, as the price of whoever answers is unknown. --rounds still holds.")

    @property
    def billed(self) -> bool:
        """Whether each call is paid for, even one whose reply is lost."""
        return bool(getattr(self.respondent, "billed", True))
