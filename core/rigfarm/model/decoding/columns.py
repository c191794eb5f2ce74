"""Which column holds which joint."""

import re
from collections.abc import Mapping, Sequence

from rigfarm.errors import InputError
from rigfarm.model.conventions import default_name
from rigfarm.model.dialect import ChannelEntry, Conventions
from rigfarm.model.rig import Arm, Channel, Rig

Columns = dict[str, int]
"""By a channel's source."""

GRIPPER = {"gripper", "grip", "finger", "fingers", "jaw", "claw"}
RATES = {"vel", "qvel", "velocity", "speed", "effort", "torque", "current", "force", "load", "temperature"}
POSES = {"ee", "eef", "tcp", "pose", "cartesian", "quat", "quaternion", "rot", "rotation", "euler", "rx", "ry", "rz"}
AXES = {"x", "y", "z", "roll", "pitch", "yaw", "qx", "qy", "qz", "qw", "w"}
FILLERS = {"pos", "position", "left", "right", "l", "r", "arm", "main", "state", "action", "delta", "target"}
SIDES = {"left": "l", "right": "r"}


def words(name: str) -> list[str]:
    """In lower case, split at marks, capitals and digits."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", name)]


def arm_named(name: str, rig: Rig) -> Arm | None:
    """The one arm that a column's or a camera's name speaks of."""
    if len(rig.arms) == 1:
        return rig.arms[0]
    said = set(words(name))
    named = [arm for arm in rig.arms if said >= set(words(arm.name))]
    named = named or [arm for arm in rig.arms if SIDES.get(arm.name) in said]
    return named[0] if len(named) == 1 else None


def match_columns(names: Sequence[str] | None, width: int, channels: Sequence[Channel], rig: Rig) -> Columns:
    """A column for every joint, and for each gripper that has one. Names count for more than order."""
    if names and all(names.count(channel.name) == 1 for channel in channels):
        return {channel.source: names.index(channel.name) for channel in channels}
    if names and (found := _by_words(names, rig)):
        return found
    sources = [channel.source for channel in channels]
    joints = [source for source in sources if not any(source == f"{arm.name}/gripper" for arm in rig.arms)]
    if not names or not any(_is_other(name) for name in names):
        if width == len(sources):
            return dict(zip(sources, range(width), strict=True))
        if width == len(joints) and not any(_is_gripper(name) for name in names or ()):
            return dict(zip(joints, range(width), strict=True))
    raise InputError(_mismatch(names, width, channels, rig))


def in_order(conventions: Conventions, columns: Columns, names: Sequence[str] | None, rig: Rig) -> Conventions:
    """Conventions with the columns' names and order."""
    if conventions.action != "joints" or len(columns) < len(rig.state_channels):
        return conventions
    default = {source: default_name(source, rig.arms) for source in sorted(columns, key=columns.__getitem__)}
    each = dict(conventions.each)
    if names and len(set(names)) == len(names) and all(0 < len(name) <= 128 for name in names):
        for source, name in default.items():
            given = names[columns[source]]
            each[name] = each.get(name, ChannelEntry()).but(name=None if given == name else given)
    each = {name: entry for name, entry in each.items() if entry != ChannelEntry()}
    natural = [source for arm in rig.arms for source in (*arm.joints, *fingers_of(arm))]
    # `order` goes by new names first, and those may be other channels' default ones.
    order = [each.get(name, ChannelEntry()).name or name for name in default.values()]
    return conventions.but(each=each, order=None if list(default) == natural else order)


def fingers_of(arm: Arm) -> tuple[str, ...]:
    """The sources of an arm's channels past its joints."""
    return arm.hand.joints if arm.hand else (f"{arm.name}/gripper",) if arm.gripper else ()


def _is_gripper(name: str) -> bool:
    return bool(GRIPPER & set(words(name)))


def _is_other(name: str) -> bool:
    """Whether a column holds something else than a joint's position."""
    said = set(words(name))
    bare_axis = len(said - FILLERS) == 1 and said & AXES
    return bool(said & RATES or (not _is_gripper(name) and (said & POSES or bare_axis)))


def _by_words(names: Sequence[str], rig: Rig) -> Columns | None:
    usable = {index: name for index, name in enumerate(names) if not _is_other(name)}
    found: Columns = {}
    for arm in rig.arms:
        own = {index: name for index, name in usable.items() if arm_named(name, rig) is arm}
        grippers = [] if arm.hand else [index for index, name in own.items() if _is_gripper(name)]
        others = {index: name for index, name in own.items() if index not in grippers}
        joints = (*arm.joints, *(arm.hand.joints if arm.hand else ()))
        if arm.gripper and not grippers and len(others) == len(joints) + 1:
            grippers = [others.popitem()[0]]
        # Two fingers' positions are no width, and a gripper in the place of a joint is another robot's.
        if len(others) != len(joints) or len(grippers) > 2:
            return None
        found |= _by_joint_names(joints, others) or dict(zip(joints, others, strict=True))
        if arm.gripper and len(grippers) == 1:
            found[f"{arm.name}/gripper"] = grippers[0]
    return found


def _by_joint_names(joints: Sequence[str], columns: Mapping[int, str]) -> Columns | None:
    found: Columns = {}
    for joint in joints:
        wanted = set(words(joint.partition("/")[2])) - FILLERS
        matches = [index for index, name in columns.items() if set(words(name)) - FILLERS == wanted]
        matches = matches or [index for index, name in columns.items() if set(words(name)) >= wanted]
        if len(matches) != 1 or matches[0] in found.values():
            return None
        found[joint] = matches[0]
    return found


def _mismatch(names: Sequence[str] | None, width: int, channels: Sequence[Channel], rig: Rig) -> str:
    listed = f" ({', '.join(name[:40] for name in names[:32])})" if names else ""
    if names and all(_is_other(name) or _is_gripper(name) for name in names):
        return f"it holds no joints{listed}. Calibration needs them, and cannot use the tool's pose."
    fix = "Use the rig of the robot that was recorded, or name its columns in the rig's `channels.each`."
    if len(rig.arms) == 1 and width == 2 * len(channels):
        fix = "That suits two arms: use a rig with two, as from `rigfarm rig new --arms 2`."
    elif 2 * width == len(channels) and len(rig.arms) == 2:
        fix = "That suits one arm: use a rig with one."
    wanted = ", ".join(channel.name for channel in channels)
    return f'{width} values a frame{listed}, but the rig "{rig.name}" has {len(channels)}: {wanted}. {fix}'
