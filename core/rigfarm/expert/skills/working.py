"""Working the parts of fixtures: drawers, lids, levers and buttons."""

from rigfarm.expert.views import ArmView


class Working(ArmView):
    """An arm's methods for these."""
