"""The user's prices. None is built in, because a stale one would be a wrong bill."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from rigfarm.farm.cost.spending import Spent
from rigfarm.model import Data, read_json, validate

PRICES_FILE = "prices.json"
MAX_PRICES_BYTES = 1 << 20
MOST_DOLLARS = 10**9
RENDER = "render"

Dollars = Annotated[float, Field(ge=0, le=MOST_DOLLARS)] | None


class Prices(Data):
    """`prices.json`, in US dollars. None is unknown."""

    version: Literal[1] = 1
    worker_hour: Dollars = None
    render_hour: Dollars = None
    """Of a worker while it renders; by default the same."""
    input_price: Dollars = None
    """For a million tokens, as are the next two."""
    output_price: Dollars = None
    cache_read_price: Dollars = None
    """By default that of other input."""
    one_time: Dollars = None
    """What left no record."""

    @classmethod
    def kept_in(cls, farm: Path) -> Self:
        """Those that were saved there, if any."""
        path = farm / PRICES_FILE
        return validate(cls, read_json(path, MAX_PRICES_BYTES), path) if path.exists() else cls()

    def of(self, spent: Spent) -> tuple[float | None, list[str]]:
        """What it cost, or else the names of the prices that it lacks."""
        tokens = spent.unpriced
        hour = "render_hour" if spent.name == RENDER and self.render_hour is not None else "worker_hour"
        amounts = [
            (hour, spent.seconds / 3600),
            ("input_price", (tokens.input - tokens.cached) / 1e6),
            ("input_price" if self.cache_read_price is None else "cache_read_price", tokens.cached / 1e6),
            ("output_price", tokens.output / 1e6),
        ]
        lacking = [name for name, amount in amounts if amount and getattr(self, name) is None]
        if lacking or spent.gap:
            return None, lacking
        return spent.paid + sum(amount * getattr(self, name) for name, amount in amounts if amount), []
