"""Time and tokens, before any price is put on them."""

from collections.abc import Iterable
from typing import Self

from pydantic import NonNegativeFloat

from rigfarm.author.harness.ledger import Round, Tokens
from rigfarm.model import Data, Usage


class Spent(Data):
    """What one piece of work took."""

    name: str
    seconds: NonNegativeFloat = 0.0
    """Of one worker."""
    tokens: Tokens = Tokens()
    paid: NonNegativeFloat = 0.0
    """Dollars, for the calls whose price was known when they were made."""
    unpriced: Tokens = Tokens()
    """Those of the other calls."""
    gap: str | None = None
    """What is not on record, so that no price can make it known."""

    @classmethod
    def by_rounds(cls, name: str, rounds: Iterable[Round]) -> Self:
        """An agent's work. Waiting for its replies takes no worker."""
        return cls.total(
            name,
            (cls._call(each.tokens + _at_most(each.lost), each.dollars, each.tool_seconds) for each in rounds),
        )

    @classmethod
    def by_review(cls, usage: Usage, dollars: float | None) -> Self:
        """A reviewer's, whose agent may have counted no tokens."""
        if usage.input is None or usage.output is None:
            return cls(name="", paid=dollars or 0.0, gap="its agent counted no tokens" if dollars is None else None)
        cached = usage.cache_read or 0
        tokens = Tokens(input=usage.input + (usage.cache_write or 0) + cached, output=usage.output, cached=cached)
        return cls._call(tokens, dollars, 0.0)

    @classmethod
    def total(cls, name: str, parts: Iterable["Spent"]) -> Self:
        """Their sum."""
        whole = cls(name=name)
        for part in parts:
            sums = {key: getattr(whole, key) + getattr(part, key) for key in ("seconds", "tokens", "paid", "unpriced")}
            whole = cls(name=name, gap=whole.gap or part.gap, **sums)
        return whole

    @classmethod
    def _call(cls, tokens: Tokens, dollars: float | None, seconds: float) -> Self:
        unpriced = tokens if dollars is None else Tokens()
        return cls(name="", seconds=seconds, tokens=tokens, paid=dollars or 0.0, unpriced=unpriced)


def _at_most(lost: Tokens) -> Tokens:
    return lost.but(estimated=bool(lost.input or lost.output))
