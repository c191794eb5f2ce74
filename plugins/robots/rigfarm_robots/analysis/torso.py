"""Two arms in one description: where each begins, and what is left for the torso."""

from copy import copy

from rigfarm.errors import InputError
from rigfarm.model import WORLD, Link, Pose, subtree
from rigfarm_robots.analysis.skeleton import Tree, lock
from rigfarm_robots.description import Description, Kinematics, listing

ABOVE_LEGS = 0.1
"""Metres by which shoulders are higher than any other limb's first joint."""


def find_shoulders(description: Description) -> dict[str, str]:
    """The first joints of the `left` and the `right` arm. Empty where there is one arm or none."""
    tree, base_from = Tree(description), Kinematics(description)({})

    def limbs(above: list[str]) -> list[str]:
        firsts = [branch[0] for branch in tree.branches(above) if tree.is_arm(branch)]
        inner = {first: limbs([*above, first]) for first in firsts}
        return [limb for first in firsts for limb in (inner[first] if len(inner[first]) > 1 else [first])]

    places = {name: base_from[description.link_of(name)][:3, 3] for name in limbs([])}
    if len(places) < 2:
        return {}
    first, second, *lower = sorted(places, key=lambda name: -places[name][2])
    if lower and places[lower[0]][2] > places[second][2] - ABOVE_LEGS:
        raise InputError(f"it has {len(places)} arms or legs, from {listing(places)}. One arm or two can be read.")
    # A robot faces along x, with y to its left. Arms that stand along x are seen from -y.
    x, y, _ = places[first] - places[second]
    first_is_left = y > 0 if abs(y) > 0.2 * abs(x) else x < 0
    return {"left": first, "right": second} if first_is_left else {"left": second, "right": first}


def take_arms(description: Description, shoulders: dict[str, str]) -> dict[str, Description]:
    """Move each arm into a description of its own, placed from the origin. The torso stays, without joints."""
    starts = set(shoulders.values())
    others = [name for name in description.joints if not starts & {*description.joints_to(description.link_of(name))}]
    lock(description, others, "The torso stands still, so these joints are held fixed: {}.")
    description.note(f"The left arm is taken to start at {shoulders['left']}, and the right at {shoulders['right']}.")
    bases = {side: _base(description, joint, starts - {joint}) for side, joint in shoulders.items()}
    base_from, arms = Kinematics(description)({}), {}
    for side, base in bases.items():
        arm = arms[side] = copy(description)
        arm.keep(link.name for link in subtree(list(description.links.values()), base))
        arm.notes = []
        arm.amend(base, parent=WORLD, pose=Pose.of(base_from[base]))
    given = description.excluded
    description.keep(name for name in description.links if not any(name in arm.links for arm in arms.values()))
    description.excluded = given
    return arms


def _base(description: Description, shoulder: str, others: set[str]) -> str:
    """The uppermost link that carries this arm alone. An arm that turns on the torso itself is given a frame."""
    shared = {link.name for other in others for link in description.path_to(description.link_of(other))}
    top = next(link for link in description.path_to(description.link_of(shoulder)) if link.name not in shared)
    if not top.joint:
        return top.name
    frame = Link(name=description.unused(f"{top.name}_base"), parent=top.parent, pose=top.pose)
    description.insert_above(top.name, frame)
    return frame.name
