"""The names, order and units in which a user's robot speaks, and the channels that follow from them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rigfarm.errors import InputError, suggest
from rigfarm.model.data import Data, Vec2
from rigfarm.model.links import Joint
from rigfarm.model.rig import END_EFFECTOR, Arm, Channel

Space = Literal["joints", "end_effector"]
SCALES = {"rad": 1.0, "deg": 180 / math.pi, "m": 1.0, "mm": 1000.0}


class GripperRange(Data):
    """What a gripper's channel reads when it is shut and when it is all the way open. Either may be the larger."""

    closed: float
    open: float

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if self.closed == self.open:
            raise ValueError("`closed` and `open` must differ")
        return self


class ChannelEntry(Data):
    """One channel reads `sign * value + offset`, with the value and the offset in the channel's unit."""

    name: Annotated[str, Field(min_length=1, max_length=128)] | None = None
    sign: Literal[1, -1] = 1
    offset: float = 0.0
    range: Vec2 | None = None
    """In place of a unit: the value at the joint's lower and upper limit, or with the gripper shut and open."""

    @model_validator(mode="after")
    def _spans(self) -> Self:
        if self.range and self.range[0] == self.range[1]:
            raise ValueError("the two ends of `range` must differ")
        return self


class Conventions(Data):
    """What the numbers of the dataset's state and action are."""

    state: Space = "joints"
    action: Space = "joints"
    """`end_effector` is the flange's xyz, roll, pitch and yaw in the arm's base. The gripper follows either."""
    angles: Literal["rad", "deg"] = "rad"
    lengths: Literal["m", "mm"] = "m"
    gripper: GripperRange | None = None
    """By default the width between the pads."""
    each: Mapping[str, ChannelEntry] = {}
    """By a channel's default name, such as `joint1`, or `left_gripper` on a rig with several arms."""
    order: tuple[str, ...] | None = None
    """Every channel, by its new name or its default one."""


def channels_of(
    conventions: Conventions, arms: Sequence[Arm], joints: Mapping[str, Joint]
) -> tuple[tuple[Channel, ...], tuple[Channel, ...]]:
    """The state's channels and the action's."""

    def default(source: str) -> str:
        return source.partition("/")[2] if len(arms) == 1 else source.replace("/", "_")

    state, action = (
        [s for arm in arms for s in _sources(arm, space)] for space in (conventions.state, conventions.action)
    )
    sources = {default(source): source for source in (*state, *action)}
    for name in conventions.each:
        if name not in sources:
            raise InputError(f'channels.each: no channel "{name}". {suggest(name, sources)}')
    channels = {name: _channel(name, source, conventions, arms, joints) for name, source in sources.items()}
    names = [channel.name for channel in channels.values()]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f'channels.each: two channels are called "{name}".')
    by_source = {channel.source: channel for channel in channels.values()}
    if conventions.order is not None:
        rank = _ranks(conventions.order, channels)
        state, action = sorted(state, key=rank.__getitem__), sorted(action, key=rank.__getitem__)
    return tuple(by_source[source] for source in state), tuple(by_source[source] for source in action)


def _sources(arm: Arm, space: Space) -> Iterator[str]:
    yield from arm.joints if space == "joints" else (f"{arm.name}/{axis}" for axis in END_EFFECTOR)
    yield from arm.hand.joints if arm.hand else [f"{arm.name}/gripper"] if arm.gripper else []


def _channel(
    name: str, source: str, conventions: Conventions, arms: Sequence[Arm], joints: Mapping[str, Joint]
) -> Channel:
    entry = conventions.each.get(name, ChannelEntry())
    arm_name, _, short = source.partition("/")
    gripper = next(arm.gripper for arm in arms if arm.name == arm_name) if short == "gripper" else None
    ends, limits, angular = entry.range, None, short in END_EFFECTOR[3:]
    if gripper:
        limits = gripper.travel[0].width, gripper.max_width
        if conventions.gripper and not ends:
            ends = conventions.gripper.closed, conventions.gripper.open
    elif joint := joints.get(source):
        limits, angular = (joint.lower, joint.upper), joint.kind == "revolute"
    unit: str = conventions.angles if angular else conventions.lengths
    scale, offset = SCALES[unit], 0.0
    if ends:
        if not limits:
            raise InputError(f"channels.each.{name}.range: an end effector's pose has no limits to map.")
        scale = (ends[1] - ends[0]) / (limits[1] - limits[0])
        unit, offset = f"{ends[0]:g} to {ends[1]:g}", ends[0] - scale * limits[0]
    scale, offset = entry.sign * scale, entry.sign * offset + entry.offset
    return Channel(name=entry.name or name, source=source, unit=unit, scale=scale, offset=offset)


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
