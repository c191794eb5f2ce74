"""The cost report. Money is in US dollars, and None is unknown, which is not zero."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class CostItem:
    """One thing that was paid for."""

    name: str
    seconds: float | None
    """Of one worker."""
    input_tokens: float | None
    output_tokens: float | None
    dollars: float | None


@dataclass(frozen=True, kw_only=True)
class Costs:
    """The columns of DataFarm's table. An average, and the hour, include the one-time cost."""

    one_time: float | None
    per_episode: float | None
    average_at_100: float | None
    average_at_1000: float | None
    per_hour: float | None


@dataclass(frozen=True, kw_only=True)
class CostReport(Costs):
    """A farm's, with what they are made of."""

    admitted: int
    attempts: int
    episode_seconds: float | None
    """The mean length of an episode."""
    once: tuple[CostItem, ...]
    each: tuple[CostItem, ...]
    """For one admitted episode, with its share of the rejects."""
    prices: Mapping[str, float | None]
    notes: tuple[str, ...]
    """Why a figure is unknown or an estimate."""
    published: Mapping[str, Costs]
