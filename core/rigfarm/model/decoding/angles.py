"""The unit of the joints: the rig's if it fits, and otherwise the only one that does."""

import math
from collections.abc import Mapping

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model.conventions import TICKS, calibrated_travel, channels_of, default_name
from rigfarm.model.data import Array, Floats
from rigfarm.model.decoding.log import UndecidedError
from rigfarm.model.decoding.ticks import are_servo_degrees, ticks_between
from rigfarm.model.dialect import Angles, ChannelEntry, Conventions
from rigfarm.model.links import Joint, joints_of
from rigfarm.model.rig import Channel, Rig

Values = Mapping[str, Floats]
"""A column of the recording, by the source of its channel."""

WORDS: dict[Angles, str] = {
    "rad": "radians",
    "deg": "degrees",
    "percent": "-100 to 100 over each motor's travel",
    "ticks": f"servo ticks, {TICKS} a turn",
    "mdeg": "thousandths of a degree",
}
# Small numbers fit every fine unit, as a robot that stays within a hair of its zero. No real one does.
MAGNITUDES = {"rad": (0, 13), "deg": (6.5, 750), "percent": (6.5, 100.5), "ticks": (360, TICKS), "mdeg": (TICKS, 1e6)}
# Real arms pass their described limits a little, and firmware versions differ.
SLACK = {"revolute": 0.5, "prismatic": 0.05}
ONE_SIDED = math.radians(30)
"""A joint that stops this near to zero would read far beyond that in -100 to 100, so its degrees are known for such."""
PLAUSIBLE_TRAVEL = 0.4, 1.5
"""Of a motor, as a share of the joint's limits."""


def outside(positions: Floats, joint: Joint) -> Array:
    """True where a joint cannot have been."""
    # A joint that turns all the way round may be counted from 0 or from -pi.
    endless = joint.kind == "revolute" and joint.upper - joint.lower > math.tau - 0.01
    slack = SLACK[joint.kind] + math.pi * endless
    return (positions < joint.lower - slack) | (positions > joint.upper + slack)


def state_channels(conventions: Conventions, rig: Rig) -> dict[str, Channel]:
    """By source."""
    return {channel.source: channel for channel in channels_of(conventions, rig.arms, joints_of(rig.links))[0]}


def settle_joints(values: Values, conventions: Conventions, rig: Rig) -> Conventions:
    """Conventions under which the joints' columns lie within the rig's limits."""
    joints = joints_of(rig.links)
    turning = {source: column for source, column in values.items() if joints[source].kind == "revolute"}
    if sliding := {source: column for source, column in values.items() if source not in turning}:
        options = [conventions, *(conventions.but(lengths=unit) for unit in ("m", "mm", "um"))]
        if not (fitting := [option for option in options if not _misfit(sliding, option, rig)]):
            raise InputError(_beyond(sliding, conventions, rig))
        conventions = fitting[0]
    if not turning:
        return conventions
    shown = _shown_by_ticks(turning)
    belied = shown and conventions.angles in ("deg", "percent") and shown != conventions.angles
    if belied or not _fits(turning, conventions, rig):
        conventions = _chosen(turning, conventions, rig, shown)
    return _with_travels(turning, conventions, rig) if conventions.angles == "percent" else conventions


def is_guessed(sources: tuple[str, ...], conventions: Conventions, rig: Rig) -> bool:
    """Whether the zeros of these joints are not known."""
    entries = [conventions.each.get(default_name(source, rig.arms), ChannelEntry()) for source in sources]
    unmeasured = any(not (entry.travel or entry.range or entry.offset) for entry in entries)
    return conventions.guessed or (unmeasured and conventions.angles in ("percent", "ticks"))


def _chosen(values: Values, conventions: Conventions, rig: Rig, shown: Angles | None) -> Conventions:
    # Offsets and ranges belong to the unit that did not fit.
    each = {
        name: entry.but(offset=0, range=None) if any(name == default_name(s, rig.arms) for s in values) else entry
        for name, entry in conventions.each.items()
    }
    options = {unit: conventions.but(angles=unit, each=each) for unit in WORDS}
    fitting = {unit: option for unit, option in options.items() if _fits(values, option, rig)}
    joints = [joints_of(rig.links)[source] for source in values]
    if shown in fitting:
        return fitting[shown]
    if "deg" in fitting and any(min(-joint.lower, joint.upper) < ONE_SIDED for joint in joints):
        return fitting["deg"]
    if not fitting:
        raise InputError(_beyond(values, conventions, rig))
    if len(fitting) > 1:
        raise UndecidedError(
            f"the joints fit the rig as {' and as '.join(WORDS[unit] for unit in fitting)}. "
            f"Say which in the rig file: `channels.angles` is {' or '.join(f'`{unit}`' for unit in fitting)}.",
            fitting.get("percent") or next(iter(fitting.values())),
        )
    return next(iter(fitting.values()))


def _shown_by_ticks(values: Values) -> Angles | None:
    if are_servo_degrees(np.concatenate(list(values.values()))):
        return "deg"
    counts = {count for column in values.values() if (count := ticks_between(column, -100, 100))}
    # Motors of one kind have one step in degrees, but each its own in shares of its travel.
    return "percent" if len(counts) > 1 else None


def _fits(values: Values, conventions: Conventions, rig: Rig) -> bool:
    every = np.concatenate(list(values.values()))
    least, most = MAGNITUDES[conventions.angles]
    own_ranges = any(entry.range or entry.offset for entry in conventions.each.values())
    plausible = least <= np.abs(every).max() <= most and (conventions.angles != "ticks" or every.min() >= 0)
    return bool(own_ranges or plausible) and not _misfit(values, conventions, rig)


def _misfit(values: Values, conventions: Conventions, rig: Rig) -> tuple[Channel, int] | None:
    """The first channel that leaves its joint's limits, and the row."""
    channels, joints = state_channels(conventions, rig), joints_of(rig.links)
    for source, column in values.items():
        for row in np.flatnonzero(outside(channels[source].decode(column), joints[source]))[:1]:
            return channels[source], int(row)
    return None


def _beyond(values: Values, conventions: Conventions, rig: Rig) -> str:
    largest = max(float(np.abs(column).max()) for column in values.values())
    least, most = MAGNITUDES[conventions.angles]
    if not least <= largest <= most:
        unit = next((unit for unit, (least, most) in MAGNITUDES.items() if least <= largest <= most), "rad")
        conventions = conventions.but(angles=unit)
    found = f"the joints reach {largest:.6g}"
    if misfit := _misfit(values, conventions, rig):
        channel, row = misfit
        joint = joints_of(rig.links)[channel.source]
        lower, upper = sorted(channel.encode([joint.lower, joint.upper]))
        found = f"{channel.name} is {values[channel.source][row]:.6g} in frame {row}, but in {channel.unit} "
        found += f"its limits are {lower:.4g} to {upper:.4g}"
    return (
        f'{found}, and no unit ({", ".join(WORDS)}) brings every joint within the limits of the rig "{rig.name}". '
        "Is this the robot that was recorded? If so, give its zeros and directions in the rig's `channels.each`."
    )


def _with_travels(values: Values, conventions: Conventions, rig: Rig) -> Conventions:
    """Where no calibration gives a motor's travel, the size of its ticks may."""
    each, guessed = dict(conventions.each), conventions.guessed
    for source, column in values.items():
        name, joint = default_name(source, rig.arms), joints_of(rig.links)[source]
        entry = each.get(name, ChannelEntry())
        if entry.travel or entry.range:
            continue
        guessed = True
        if ticks := ticks_between(column, -100, 100):
            travel = calibrated_travel(joint, ticks)
            if PLAUSIBLE_TRAVEL[0] < (travel[1] - travel[0]) / (joint.upper - joint.lower) < PLAUSIBLE_TRAVEL[1]:
                each[name] = entry.but(travel=travel)
    return conventions.but(each=each, guessed=guessed)
