"""Handling cloth."""

import math
from collections.abc import Sequence
from typing import Literal

from rigfarm.expert.requests import Duet, Skill
from rigfarm.expert.views import ArmView, Thing


class Fold(Skill):
    """Pinch a cloth's nearer end, and lay it on the other end."""

    skill: Literal["fold"] = "fold"
    object: str

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,)


class FoldTogether(Duet):
    """Pinch the two corners of a cloth's nearest edge, and lay it on the opposite edge."""

    skill: Literal["fold_together"] = "fold_together"
    object: str

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,)


class Folding(ArmView):
    """An arm's methods for these."""

    def distance_to(self, point: Sequence[float]) -> float:
        """Metres over the table from the arm's base to a point. The nearer an edge is, the better it is pinched."""
        return math.dist(self._present.snapshot.arms[self.name].base[:2], point[:2])

    def fold(self, cloth: Thing) -> Fold:
        """Fold a cloth in half, across its length, and let go."""
        return Fold(arm=self.name, object=cloth.name)

    def fold_with(self, partner: ArmView, cloth: Thing) -> FoldTogether:
        """Fold a cloth in half in step with another arm, each at a corner, and let go."""
        return FoldTogether(arm=self.name, partner=partner.name, object=cloth.name)
