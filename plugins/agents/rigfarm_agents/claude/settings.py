"""What may follow `--agent claude:`."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator, model_validator

from rigfarm.model import Data, Price

KEY = "ANTHROPIC_API_KEY"
CACHE_WRITE, CACHE_READ = 1.25, 0.1
"""Their usual prices, as multiples of the input's."""


class Settings(Data):
    """Prices are US dollars for a million tokens. None is built in, because a stale one would be a wrong bill."""

    model: str = Field(default="claude-opus-5-6", min_length=1)
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    thinking: Literal["adaptive", "disabled"] | None = None
    """By default, as the model has it."""
    base_url: str | None = None
    """By default `ANTHROPIC_BASE_URL`, or else the hosted service."""
    retries: int = Field(default=8, ge=0, le=100)
    timeout: PositiveFloat = 300
    """Seconds of silence after which a try is given up."""
    input_price: NonNegativeFloat | None = None
    output_price: NonNegativeFloat | None = None
    cache_write_price: NonNegativeFloat | None = None
    cache_read_price: NonNegativeFloat | None = None

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or parts.port == 0:
            raise ValueError("expected https://HOST or http://HOST:PORT, with no user or password")
        return url

    @model_validator(mode="after")
    def _whole_price(self) -> Self:
        if self.price is None and any(value is not None for name, value in self if name.endswith("_price")):
            raise ValueError("give both input_price and output_price, or no price")
        return self

    @property
    def price(self) -> Price | None:
        """None unless it was given."""
        if self.input_price is None or self.output_price is None:
            return None
        write, read = self.cache_write_price, self.cache_read_price
        return Price(
            input=self.input_price,
            output=self.output_price,
            cache_write=CACHE_WRITE * self.input_price if write is None else write,
            cache_read=CACHE_READ * self.input_price if read is None else read,
        )
