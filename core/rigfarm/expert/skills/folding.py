"""Handling cloth."""

from rigfarm.expert.views import ArmView


class Folding(ArmView):
    """An arm's methods for these."""
