"""What a generator is asked for: one canvas, over one chunk."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from rigfarm.model import Array


@dataclass(frozen=True, kw_only=True)
class Request:
    """Pictures are 8-bit sRGB, and all of one size."""

    control: Array
    """Frames x H x W x 3: the edges, or under the recipe `direct` the carrier."""
    carrier: Array
    """The same frames of the untextured rollout."""
    references: Sequence[Array]
    """H x W x 3 each: the workcell, laid out as the canvas is, and the robot on white."""
    prompt: str
    negative_prompt: str
    seed: int
    chunk: int
    redraws: int
    """How often this chunk has been drawn before."""
    arguments: Mapping[str, Any]
    """The setting of that name."""


Generator = Callable[[Request], ArrayLike]
"""It returns frames in the shape of `control`: bytes, or floats from 0 to 1."""
