"""What a task's `expert.py` imports. An expert speaks of objects and skills, and never of a robot's joints."""

from rigfarm.expert.skills.carrying import Seed
from rigfarm.expert.views import Thing
from rigfarm.expert.world import Arm, Plan, World, together

__all__ = ["Arm", "Plan", "Seed", "Thing", "World", "together"]
