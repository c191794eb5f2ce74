"""Skills. Each offers ways of doing what was asked, best first, as legs; the planner times and checks them."""

from collections.abc import Iterator

from rigfarm.expert.messages import Grip, Move, Pick, Place, Rest, Skill
from rigfarm.motion.skills.moving import grip, move, rest
from rigfarm.motion.skills.picking import pick
from rigfarm.motion.skills.placing import place
from rigfarm.motion.stage import Stage
from rigfarm.motion.timing import Leg


def ways(stage: Stage, request: Skill) -> Iterator[list[Leg]]:
    """The stage is left as it is. Raises `NoPlan` when there are no more ways."""
    match request:
        case Pick():
            return pick(stage, request)
        case Place():
            return place(stage, request)
        case Move():
            return move(stage, request)
        case Grip():
            return grip(stage, request)
        case Rest():
            return rest(stage, request)
