"""The steps of the analysis, in order."""

from rigfarm.model import Humanoid, Robot
from rigfarm_robots.analysis.colliders import add_colliders
from rigfarm_robots.analysis.exclusions import excluded_pairs, torso_pairs
from rigfarm_robots.analysis.flange import flange_face, flange_under, gripper_face
from rigfarm_robots.analysis.gripper import build_gripper
from rigfarm_robots.analysis.hand import build_hand
from rigfarm_robots.analysis.magnitudes import check_magnitudes
from rigfarm_robots.analysis.masses import repair_masses
from rigfarm_robots.analysis.motors import rate_arm, rate_gripper, rate_hand
from rigfarm_robots.analysis.skeleton import find_limb, repair_limits, stand_on_base
from rigfarm_robots.analysis.torso import find_shoulders, take_arms
from rigfarm_robots.description import Description


def analyse(description: Description) -> Robot | Humanoid:
    """Find the arms and what they end in, and make up for what the description lacks."""
    check_magnitudes(description)
    stand_on_base(description)
    repair_limits(description)
    if not (shoulders := find_shoulders(description)):
        return _robot(description)
    arms = {side: _robot(arm) for side, arm in take_arms(description, shoulders).items()}
    add_colliders(description)
    repair_masses(description)
    return Humanoid(
        name=description.name,
        torso=tuple(description.links.values()),
        arms=arms,
        excluded=[pair for arm in arms.values() for pair in torso_pairs(description, arm)],
        notes=tuple(description.notes),
    )


def _robot(description: Description) -> Robot:
    limb, gripper, hand = find_limb(description), None, None
    if limb.dexterous:
        hand, tool = build_hand(description, limb)
        rate_hand(description, hand)
    elif limb.fingers:
        gripper, tool = build_gripper(description, limb)
        rate_gripper(description, gripper)
    else:
        tool = flange_face(description, limb)
    add_colliders(description)
    repair_masses(description)
    rate_arm(description, limb.joints)
    home = _home(description, limb.joints)
    excluded = excluded_pairs(description, limb, home, hand)
    face = (flange_under if limb.joints else gripper_face)(description, limb, tool) if limb.fingers else tool
    return Robot(
        name=description.name,
        links=tuple(description.links.values()),
        joints=limb.joints,
        flange=face.link,
        mount=face.pose,
        tool=tool,
        gripper=gripper,
        hand=hand,
        home=home,
        excluded=excluded,
        skin="file",
        notes=tuple(description.notes),
    )


def _home(description: Description, arm: tuple[str, ...]) -> tuple[float, ...] | None:
    if not arm or not set(arm) <= set(description.home):
        return None
    joints = description.joints
    home = {name: min(max(description.home[name], joints[name].lower), joints[name].upper) for name in arm}
    outside = [name for name in arm if abs(home[name] - description.home[name]) > 1e-6]
    description.note("The home pose was brought within the limits of {}.", outside)
    return tuple(home.values())
