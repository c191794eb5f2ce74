"""The unit of the grippers, and which end is open."""

import json
from collections.abc import Iterator

import numpy as np

from rigfarm.model.conventions import SCALES, calibrated_opening, channels_of, default_name, motor_travel
from rigfarm.model.data import Floats
from rigfarm.model.decoding.angles import PLAUSIBLE_TRAVEL, Values, state_channels
from rigfarm.model.decoding.log import Log, UndecidedError
from rigfarm.model.decoding.ticks import ticks_between
from rigfarm.model.dialect import ChannelEntry, Conventions, GripperRange
from rigfarm.model.links import joints_of
from rigfarm.model.rig import Channel, Rig
from rigfarm.model.robot import Gripper

OVERTRAVEL = 0.25
"""The share of its travel by which a real gripper may read past either end."""
USE = 0.05, 1.1
"""A unit that nobody stated is believed only if the widest reading lies between these shares of the travel."""
FULL_SCALES = (1, 100, 255, 1000)
STALL = 0.03
"""The share of its travel by which a gripper that holds something stops short of its command."""
SERVO_SHARES = GripperRange(closed=0, open=100, motor=True)


def settle_grippers(values: Values, told: Values, conventions: Conventions, rig: Rig, log: Log) -> Conventions:
    """Conventions under which the grippers' columns are widths that they can have. `told` are the actions'."""
    if not values:
        return conventions
    stated = conventions.gripper or conventions.lengths != "m" or _has_ranges(values, conventions, rig)
    same_dataset = conventions.angles == rig.conventions.angles
    if stated and same_dataset and _fits(values, conventions, rig, used=False):
        return _with_travels(values, conventions, rig)
    bare = _cleared(values, conventions, rig)
    habits = [GripperRange(closed=log.gripper[0], open=log.gripper[1])] if log.gripper else []
    first = [bare.but(gripper=SERVO_SHARES)] if _are_servo_shares(values, conventions, log) else []
    for option in (*first, *_widths(bare, rig), *(bare.but(gripper=habit) for habit in habits)):
        # Metres are the rig's own word, and a servo's shares or a format's habit that of whoever wrote the file.
        if _fits(
            values, option, rig, used=option.gripper not in (SERVO_SHARES, *habits) and option != bare.but(lengths="m")
        ):
            return _with_travels(values, option, rig)
    return _chosen(values, told, bare, rig)


def settle_gripper_actions(values: Values, told: Values, conventions: Conventions, rig: Rig) -> Conventions | None:
    """With the unit in which the grippers' commands agree best with their readings; None if there is none."""
    if not told:
        return conventions
    readings = state_channels(conventions, rig)

    def error(option: Conventions) -> float:
        channels = {channel.source: channel for channel in channels_of(option, rig.arms, joints_of(rig.links))[1]}
        if not all(_within(_shares(channels[source], column, rig)) for source, column in told.items()):
            return np.inf
        gaps = [(channels[s].decode(told[s]) - readings[s].decode(values[s])) / _of(s, rig).max_width for s in told]
        return float(np.abs(gaps).mean())

    gripper = _of(next(iter(told)), rig)
    widths = [(gripper.travel[0].width * SCALES[unit], gripper.max_width * SCALES[unit]) for unit in ("m", "mm")]
    ends = [*widths, *((0, full) for full in FULL_SCALES), (-1, 1)]
    ranges = [GripperRange(closed=pair[way], open=pair[1 - way]) for pair in ends for way in (0, 1)]
    best = min((conventions.but(gripper_action=each) for each in ranges), key=error)
    if error(conventions) <= error(best) + 0.1 < np.inf:
        return conventions
    return best if error(best) < 0.5 else None


def _of(source: str, rig: Rig) -> Gripper:
    gripper = rig.arm(source.partition("/")[0]).gripper
    assert gripper
    return gripper


def _are_servo_shares(values: Values, conventions: Conventions, log: Log) -> bool:
    """Whether LeRobot's driver of small servos wrote them, which names each column `<motor>.pos`."""
    if conventions.angles not in ("percent", "deg"):
        return False
    named = all(name.endswith(".pos") for name in log.state_names or [""])
    likely = conventions.angles == "percent" or conventions.gripper == SERVO_SHARES
    return named or (likely and max(column.max() for column in values.values()) > 1 + OVERTRAVEL)


def _has_ranges(values: Values, conventions: Conventions, rig: Rig) -> bool:
    entries = [conventions.each.get(default_name(source, rig.arms), ChannelEntry()) for source in values]
    return any(entry.range or entry.offset or entry.sign < 0 for entry in entries)


def _cleared(values: Values, conventions: Conventions, rig: Rig) -> Conventions:
    names = {default_name(source, rig.arms) for source in values}
    each = {n: e.but(range=None, offset=0, sign=1) if n in names else e for n, e in conventions.each.items()}
    return conventions.but(each=each, gripper=None, gripper_action=None)


def _widths(conventions: Conventions, rig: Rig) -> Iterator[Conventions]:
    slides = any(joints_of(rig.links)[joint].kind == "prismatic" for arm in rig.arms for joint in arm.joints)
    gripper = next(arm.gripper for arm in rig.arms if arm.gripper)
    for unit in ("m", "mm", "um"):
        if unit == conventions.lengths or not slides:
            yield conventions.but(lengths=unit)
        else:
            ends = gripper.travel[0].width * SCALES[unit], gripper.max_width * SCALES[unit]
            yield conventions.but(gripper=GripperRange(closed=ends[0], open=ends[1]))


def _shares(channel: Channel, column: Floats, rig: Rig) -> Floats:
    """0 when shut, and 1 at the other end of what the channel can read."""
    gripper, value = _of(channel.source, rig), (column - channel.offset) / channel.scale
    ends = motor_travel(gripper, joints_of(rig.links)[gripper.joint]) if channel.curve else (0, gripper.max_width)
    return np.asarray((value - ends[0]) / (ends[1] - ends[0]))


def _within(shares: Floats) -> bool:
    return bool(np.abs(shares - 0.5).max() <= 0.5 + OVERTRAVEL)


def _fits(values: Values, conventions: Conventions, rig: Rig, used: bool = True) -> bool:
    channels = state_channels(conventions, rig)
    shares = np.concatenate([_shares(channels[source], column, rig) for source, column in values.items()])
    largest = max(float(np.abs(column).max()) for column in values.values())
    # Whatever stays under 1.25 is a share or an angle sooner than a millimetre.
    coarse = largest <= 1 + OVERTRAVEL and all(abs(channels[source].scale) > 500 for source in values)
    return _within(shares) and not (used and (coarse or not USE[0] <= shares.max() <= USE[1]))


def _chosen(values: Values, told: Values, conventions: Conventions, rig: Rig) -> Conventions:
    every = np.concatenate(list(values.values()))
    gripper = _of(next(iter(values)), rig)
    joint = joints_of(rig.links)[gripper.joint]
    ranges = []
    if full := next((full for full in FULL_SCALES if every.max() <= 1.05 * full), None):
        low = -full if every.min() < -OVERTRAVEL * full else 0
        ranges += [GripperRange(closed=low, open=full), GripperRange(closed=full, open=low)]
    if joint.kind == "revolute" and conventions.angles in ("rad", "deg"):
        closed, opened = (round(end * SCALES[conventions.angles], 4) for end in motor_travel(gripper, joint))
        ranges.append(GripperRange(closed=closed, open=opened, motor=True))
    ranges = [each for each in ranges if _fits(values, conventions.but(gripper=each), rig, used=False)]
    if not ranges:
        raise UndecidedError(
            f"the gripper reads {every.min():.6g} to {every.max():.6g}, which is no width that it can have "
            f"(up to {gripper.max_width:.3f} m) and no usual scale. Say in the rig file what it reads at each end: "
            "`channels.gripper: {closed: .., open: ..}`.",
            conventions.but(gripper=GripperRange(closed=every.min(), open=every.max())) if np.ptp(every) else None,
        )
    rising = _opens_upwards(values, told, [end for each in ranges for end in (each.closed, each.open)])
    ranges = [each for each in ranges if rising is None or (each.open > each.closed) == rising] or ranges
    if len(ranges) == 1:
        return conventions.but(gripper=ranges[0])
    # Most episodes start with the gripper open.
    start = np.mean([column[0] for column in values.values()])
    likeliest = min(ranges, key=lambda each: abs(each.open - start))
    choices = " or ".join(json.dumps(each.model_dump(exclude_defaults=True)).replace('"', "") for each in ranges)
    raise UndecidedError(
        f"the gripper reads {every.min():.4g} to {every.max():.4g}, which fits in several ways. "
        f"Say which in the rig file: `channels.gripper` is {choices}.",
        conventions.but(gripper=likeliest),
    )


def _opens_upwards(values: Values, told: Values, stops: list[float]) -> bool | None:
    """A gripper that rests short of its command, and not at a stop, holds something. So it was closing."""
    votes = []
    for source, commands in told.items():
        column, span = values[source], float(np.ptp(values[source]))
        if span and np.ptp(commands) < 4 * span and np.ptp(commands) and np.corrcoef(column, commands)[0, 1] > 0.5:
            still = np.abs(np.diff(column)) + np.abs(np.diff(commands)) < 0.002 * span
            gaps = (column - commands)[1:][still]
            if len(gaps) and np.abs(gaps).min() < STALL * span:
                free = np.abs(column[1:][still, None] - stops).min(axis=1) > STALL * np.ptp(stops)
                votes += np.sign(gaps[free & (np.abs(gaps) > 2 * STALL * span)]).tolist()
    return None if len(votes) < 15 or abs(np.mean(votes)) < 0.8 else bool(np.mean(votes) > 0)


def _with_travels(values: Values, conventions: Conventions, rig: Rig) -> Conventions:
    if conventions.gripper != SERVO_SHARES:
        return conventions
    each = dict(conventions.each)
    for source, column in values.items():
        name, gripper = default_name(source, rig.arms), _of(source, rig)
        entry, joint = each.get(name, ChannelEntry()), joints_of(rig.links)[gripper.joint]
        if not entry.travel and joint.kind == "revolute" and (ticks := ticks_between(column, 0, 100)):
            travel = calibrated_opening(gripper, ticks)
            if PLAUSIBLE_TRAVEL[0] < np.ptp(travel) / (joint.upper - joint.lower) < PLAUSIBLE_TRAVEL[1]:
                each[name] = entry.but(travel=travel)
    return conventions.but(each=each)
