"""Which chunks of a video to draw again."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rigfarm.verify.pixels import Finding

SPILL = 4
"""Steps by which a finding may reach into a sound chunk."""
_RELATIVE = {"appearing", "views", "display"}
"""These hold one part of an episode against the rest, so a bad chunk can make a good one look wrong."""


def blamed(spans: Sequence[range], findings: Sequence[Finding]) -> list[int]:
    """The chunks that the surest of the findings lie in. Whatever else is wrong is found again afterwards."""
    starts = {span.start: index for index, span in enumerate(spans)}
    joins = [each for each in findings if each.cause == "seam" and each.last in starts]
    within = [each for each in findings if each not in joins]
    sure = [each for each in within if each.cause not in _RELATIVE]
    if joins and not sure:
        return _odd_ones(spans, sorted({starts[each.last] for each in joins}))
    return sorted({index for each in sure or within for index in _reached(spans, each)})


def _reached(spans: Sequence[range], finding: Finding) -> list[int]:
    overlaps = np.array([min(span.stop, finding.last + 1) - max(span.start, finding.first) for span in spans])
    return [int(index) for index in np.flatnonzero((overlaps > SPILL) | (overlaps == overlaps.max()))]


def _odd_ones(spans: Sequence[range], cuts: list[int]) -> list[int]:
    """Every other run of chunks between bad joins must go: those with fewer steps, or else the later."""
    runs = [range(*ends) for ends in pairwise([0, *cuts, len(spans)])]
    sides = [[index for run in runs[parity::2] for index in run] for parity in (1, 0)]
    return min(sides, key=lambda side: sum(len(spans[index]) for index in side))
