"""The channels that follow from a rig's conventions."""

import math
from collections.abc import Iterator, Mapping, Sequence

from rigfarm.errors import InputError, suggest
from rigfarm.model.data import Vec2
from rigfarm.model.dialect import ChannelEntry, Conventions, Space
from rigfarm.model.links import Joint
from rigfarm.model.rig import END_EFFECTOR, Arm, Channel
from rigfarm.model.robot import Gripper

TICKS = 4096
"""In a turn of the servos that small arms are built from."""
LOPSIDED = 0.1
"""Radians."""
SCALES = {
    "rad": 1.0,
    "deg": 180 / math.pi,
    "mdeg": 180e3 / math.pi,
    "ticks": TICKS / math.tau,
    "m": 1.0,
    "mm": 1e3,
    "um": 1e6,
}


def channels_of(
    conventions: Conventions, arms: Sequence[Arm], joints: Mapping[str, Joint]
) -> tuple[tuple[Channel, ...], tuple[Channel, ...]]:
    """The state's channels and the action's."""
    state, action = (
        [s for arm in arms for s in _sources(arm, space)] for space in (conventions.state, conventions.action)
    )
    sources = {default_name(source, arms): source for source in (*state, *action)}
    for name in conventions.each:
        if name not in sources:
            raise InputError(f'channels.each: no channel "{name}". {suggest(name, sources)}')
    channels = {name: _channel(name, source, conventions, arms, joints) for name, source in sources.items()}
    names = [channel.name for channel in channels.values()]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f'channels.each: two channels are called "{name}".')
    by_source = {channel.source: channel for channel in channels.values()}
    told = conventions.but(gripper=conventions.gripper_action or conventions.gripper)
    commanded = {source: _channel(name, source, told, arms, joints) for name, source in sources.items()}
    if conventions.order is not None:
        rank = _ranks(conventions.order, channels)
        state, action = sorted(state, key=rank.__getitem__), sorted(action, key=rank.__getitem__)
    return tuple(by_source[source] for source in state), tuple(commanded[source] for source in action)


def _sources(arm: Arm, space: Space) -> Iterator[str]:
    yield from arm.joints if space == "joints" else (f"{arm.name}/{axis}" for axis in END_EFFECTOR)
    yield from arm.hand.joints if arm.hand else [f"{arm.name}/gripper"] if arm.gripper else []


def default_name(source: str, arms: Sequence[Arm]) -> str:
    """What a channel is called until the rig renames it."""
    return source.partition("/")[2] if len(arms) == 1 else source.replace("/", "_")


def motor_travel(gripper: Gripper, joint: Joint) -> Vec2:
    """The driven joint's position with the jaws shut, and at its limit on the way open."""
    closed = gripper.travel[0].position
    return closed, joint.upper if gripper.travel[-1].position > closed else joint.lower


def calibrated_travel(joint: Joint, ticks: int) -> Vec2:
    """A joint's positions at the ends of a motor's travel, whose middle is that of the joint's limits."""
    middle, half = (joint.lower + joint.upper) / 2, ticks * math.pi / (TICKS - 1)
    # A description that was made for LeRobot has its zeros at the middle, and limits that are a little lopsided.
    middle *= abs(middle) > LOPSIDED
    return round(middle - half, 6), round(middle + half, 6)


def calibrated_opening(gripper: Gripper, ticks: int) -> Vec2:
    """The same for a gripper's motor, whose travel starts with the jaws shut."""
    closed = gripper.travel[0].position
    span = math.copysign(ticks * math.tau / (TICKS - 1), gripper.travel[-1].position - closed)
    return round(closed, 6), round(closed + span, 6)


def _channel(
    name: str, source: str, conventions: Conventions, arms: Sequence[Arm], joints: Mapping[str, Joint]
) -> Channel:
    entry = conventions.each.get(name, ChannelEntry())
    arm_name, _, short = source.partition("/")
    gripper = next(arm.gripper for arm in arms if arm.name == arm_name) if short == "gripper" else None
    ends, limits, angular = entry.range, None, short in END_EFFECTOR[3:]
    curve: tuple[Vec2, ...] = ()
    if gripper:
        limits = gripper.travel[0].width, gripper.max_width
        if reading := conventions.gripper:
            ends = ends or (reading.closed, reading.open)
            if reading.motor:
                limits = entry.travel or motor_travel(gripper, joints[gripper.joint])
                curve = tuple((state.width, state.position) for state in gripper.travel)
    elif joint := joints.get(source):
        limits, angular = entry.travel or (joint.lower, joint.upper), joint.kind == "revolute"
    unit: str = conventions.angles if angular else conventions.lengths
    if unit == "percent":
        ends = ends or (-100.0, 100.0)
    if ends:
        if not limits:
            raise InputError(f"channels.each.{name}.range: an end effector's pose has no limits to map.")
        scale = (ends[1] - ends[0]) / (limits[1] - limits[0])
        unit, offset = f"{ends[0]:g} to {ends[1]:g}", ends[0] - scale * limits[0]
    else:
        scale, offset = SCALES[unit], TICKS / 2 * (unit == "ticks")
        if entry.travel and not gripper and unit in ("deg", "ticks"):
            # LeRobot counts degrees from the middle of the travel.
            offset -= scale * sum(entry.travel) / 2
    scale, offset = entry.sign * scale, entry.sign * offset + entry.offset
    return Channel(name=entry.name or name, source=source, unit=unit, scale=scale, offset=offset, curve=curve)


def _ranks(order: Sequence[str], channels: Mapping[str, Channel]) -> dict[str, int]:
    renamed = {channel.name: channel for channel in channels.values()}
    ranks: dict[str, int] = {}
    for name in order:
        if not (channel := renamed.get(name) or channels.get(name)):
            raise InputError(f'channels.order: no channel "{name}". {suggest(name, renamed)}')
        if channel.source in ranks:
            raise InputError(f'channels.order: "{name}" is given twice.')
        ranks[channel.source] = len(ranks)
    if missing := [name for name, channel in renamed.items() if channel.source not in ranks]:
        raise InputError(f"channels.order: it must name every channel. Missing: {', '.join(missing)}.")
    return ranks
