"""The steps of the analysis, in order."""

from rigfarm.model import Robot
from rigfarm_robots.analysis.colliders import add_colliders
from rigfarm_robots.analysis.exclusions import excluded_pairs
from rigfarm_robots.analysis.flange import flange_face, flange_under
from rigfarm_robots.analysis.gripper import build_gripper
from rigfarm_robots.analysis.magnitudes import check_magnitudes
from rigfarm_robots.analysis.masses import repair_masses
from rigfarm_robots.analysis.motors import rate_arm, rate_gripper
from rigfarm_robots.analysis.skeleton import find_limb, repair_limits, stand_on_base
from rigfarm_robots.description import Description


def analyse(description: Description) -> Robot:
    """Find the arm and the gripper, and make up for what the description lacks."""
    check_magnitudes(description)
    stand_on_base(description)
    repair_limits(description)
    limb = find_limb(description)
    if limb.fingers:
        gripper, tool = build_gripper(description, limb)
        flange = flange_under(description, limb, tool.link)
        rate_gripper(description, gripper)
    else:
        gripper, tool = None, flange_face(description, limb)
        flange = tool.link
    add_colliders(description)
    repair_masses(description)
    rate_arm(description, limb.joints)
    home = _home(description, limb.joints)
    excluded = excluded_pairs(description, limb, home)
    return Robot(
        name=description.name,
        links=tuple(description.links.values()),
        joints=limb.joints,
        flange=flange,
        tool=tool,
        gripper=gripper,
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
