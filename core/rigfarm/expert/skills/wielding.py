"""Using what is held."""

from rigfarm.expert.views import ArmView


class Wielding(ArmView):
    """An arm's methods for these."""
