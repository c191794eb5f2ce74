"""A hand's motors, its fingertips and which of them is the thumb."""

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Floats, Frame, Hand, apply, fingers_of, hand_tool, vertices_of
from rigfarm_robots.analysis.clouds import unit
from rigfarm_robots.analysis.colliders import add_colliders
from rigfarm_robots.analysis.linkage import coupled_groups, reduce_group
from rigfarm_robots.analysis.pads import FRICTION
from rigfarm_robots.analysis.skeleton import Limb
from rigfarm_robots.description import Description, Kinematics, listing


def build_hand(description: Description, limb: Limb) -> tuple[Hand, Frame]:
    """Give the fingers one hull a link and soft tips, and put them in order from the thumb."""
    ours = {joint for finger in limb.fingers for joint in finger}
    leaders = {reduce_group(description, group) for group in coupled_groups(description) if ours.issuperset(group)}
    if len(leaders) < 2:
        raise InputError(f"one motor works all of {listing(f[0] for f in limb.fingers)}. A hand needs two or more.")
    add_colliders(description, whole={name for name in description.links if ours & {*description.joints_to(name)}})
    tips = [tip for finger in limb.fingers if (tip := _tip(description, finger))]
    if len(tips) < 2:
        raise InputError(f"the links of {listing(f[0] for f in limb.fingers)} have no shapes to grasp with.")
    for name in (name for tip in tips for name in description.body(tip)):
        description.amend(name, colliders=[each.but(friction=FRICTION) for each in description.links[name].colliders])
    hand = Hand(joints=[name for name in description.joints if name in leaders], tips=tips)
    hand = hand.but(tips=_from_the_thumb(description, hand))
    description.note(
        f"The hand has {len(hand.joints)} motors. Its thumb is taken to end in {hand.tips[0]}, and its first finger "
        f"in {hand.tips[1]}. The fingertips' friction of {FRICTION} is assumed."
    )
    return hand, hand_tool(tuple(description.links.values()), hand)


def _tip(description: Description, finger: tuple[str, ...]) -> str | None:
    """The link with colliders that reaches farthest, of those behind the most joints."""
    base_from = Kinematics(description)({})
    root = base_from[description.link_of(finger[0])][:3, 3]

    def reach(name: str) -> tuple[int, float]:
        points = apply(base_from[name], vertices_of(description.links[name].colliders))
        return len(description.joints_to(name)), float(np.linalg.norm(points - root, axis=1).max())

    solid = [name for name, link in description.links.items() if link.colliders]
    return max((name for name in solid if finger[0] in description.joints_to(name)), key=reach, default=None)


def _from_the_thumb(description: Description, hand: Hand) -> list[str]:
    """The thumb is the finger that points and closes least like the others. They follow across the palm."""
    base_from = Kinematics(description)({})
    fingers = dict(zip(hand.tips, fingers_of(tuple(description.links.values()), hand), strict=True))
    ways = {tip: np.array([each.along, each.normal]) @ base_from[tip][:3, :3].T for tip, each in fingers.items()}
    total: Floats = np.sum(list(ways.values()), axis=0)
    thumb = min(ways, key=lambda tip: round(float((ways[tip] * total).sum()), 6))
    across = unit(np.cross(*(total - ways[thumb])))
    places = {tip: float(base_from[tip][:3, 3] @ across) for tip in hand.tips}
    others = sorted((tip for tip in hand.tips if tip != thumb), key=places.__getitem__)
    nearer_first = abs(places[others[0]] - places[thumb]) <= abs(places[others[-1]] - places[thumb])
    return [thumb, *(others if nearer_first else others[::-1])]
