"""What a reviewer may say, and what a review comes to. The docstrings of tools and their fields are sent to it."""

from typing import Literal

from pydantic import Field, NonNegativeInt

from rigfarm.model import Data, Failure, Usage

Doubt = Literal["unsure", "refused", "unreadable", "absent"]
MOST_FRAMES_A_LOOK = 6


class Closer(Data):
    """See more frames of one camera, as larger pairs. Use it to settle a doubt, or to find where a fault begins."""

    camera: str
    frames: tuple[NonNegativeInt, ...] = Field(min_length=1, max_length=MOST_FRAMES_A_LOOK)


class Finding(Data):
    """One way in which the video contradicts the simulation."""

    kind: Literal["invented", "missing", "state", "motion", "shape", "artefact"]
    camera: str
    first: NonNegativeInt
    """The first frame in which you saw it."""
    last: NonNegativeInt
    """The last frame in which you saw it."""
    description: str = Field(min_length=1, max_length=1000)
    """What the video shows, where in the picture, and what the simulation shows there."""


class Verdict(Data):
    """End the review. Call it once, and with no other call."""

    summary: str = Field(min_length=1, max_length=2000)
    """What you compared and saw, in a few sentences."""
    findings: tuple[Finding, ...] = Field(max_length=50)
    """At least one for `fail`, and none for `pass`."""
    verdict: Literal["pass", "fail", "unsure"]


class Review(Data):
    """The outcome. Only `pass` admits."""

    verdict: Literal["pass", "fail", "abstain"]
    doubt: Doubt | None = None
    """Why it abstains."""
    summary: str
    findings: tuple[Finding, ...] = ()
    model: str | None = None
    rounds: int = 0
    usage: Usage = Usage()
    dollars: float | None = None
    """None is unknown."""

    @property
    def answered(self) -> bool:
        """False says nothing of the episode: the reviewer was not reached, and can be asked again."""
        return self.doubt != "absent"

    @property
    def failures(self) -> list[Failure]:
        """Why the episode is not admitted. Empty only for `pass`."""
        if self.verdict == "abstain":
            return [Failure(cause=f"review_{self.doubt}", detail=self.summary)]
        return [
            Failure(cause=f"review_{f.kind}", detail=f"{f.camera}, frames {f.first} to {f.last}: {f.description}")
            for f in self.findings
        ]
