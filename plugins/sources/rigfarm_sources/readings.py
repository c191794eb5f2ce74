"""From a table in the user's units to joint positions and gripper widths that the rig can take."""

import logging
import math
from collections.abc import Sequence

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Arm, Array, Floats, Joint, Rig, joints_of
from rigfarm_sources.tables import Table

SCALES = {"revolute": {"rad": 1.0, "deg": math.pi / 180}, "prismatic": {"m": 1.0, "mm": 0.001}}
# Real arms pass their described limits a little, and firmware versions differ.
SLACK = {"revolute": 0.5, "prismatic": 0.05}
log = logging.getLogger(__name__)


def joint_positions(table: Table, units: Sequence[str], arm: Arm, rig: Rig) -> Floats:
    """Frames x joints, in radians and metres."""
    joints = [joints_of(rig.links)[name] for name in arm.joints]
    _check_width(table, joints, arm)
    valid = [unit for kind in SCALES if any(joint.kind == kind for joint in joints) for unit in SCALES[kind]]
    for unit in set(units) - set(valid):
        raise InputError(f'units: "{unit}" fits no joint of this arm. Choices: {", ".join(valid)}.')
    positions = table.values * _scales(joints, units)
    fitting = [unit for unit in valid if not _outside(table.values * _scales(joints, [unit, *units]), joints).any()]
    for row, column in np.argwhere(_outside(positions, joints))[:1]:
        joint = joints[column]
        unit = _unit(joint.kind, units)
        lower, upper = np.divide((joint.lower, joint.upper), SCALES[joint.kind][unit])
        fix = f"They fit as {fitting[0]}: set `units: {fitting[0]}`." if fitting else "Check `columns` and the rig."
        raise InputError(
            f"{table.places[row]}: {_short(joint)} is {table.values[row, column]:.6g} {unit}, "
            f"far outside its limits of {lower:.4g} to {upper:.4g}. {fix}"
        )
    if "deg" in units and "rad" in fitting and table.values.any():
        log.warning("%s: these degrees are all so small that they may be radians. Check `units`.", table.places[0])
    return positions


def gripper_widths(table: Table, units: Sequence[str], arm: Arm) -> Floats | None:
    """The width between the pads in each frame, in metres; None where the rig's arm has no gripper."""
    if table.values.shape[1] != 1:
        raise InputError(
            f"{table.places[0]}: {table.values.shape[1]} values a frame, but a gripper has one width. "
            "Choose it with `columns`."
        )
    for unit in set(units) - set(SCALES["prismatic"]):
        raise InputError(f'units: "{unit}" is no width. Choices: m, mm.')
    if arm.gripper is None:
        log.warning('The rig\'s arm "%s" has no gripper, so the recorded widths are not used.', arm.name)
        return None
    widest, unit, values = arm.gripper.max_width, _unit("prismatic", units), table.values[:, 0]
    outside = {name: np.abs(values * scale / widest - 0.5) > 0.9 for name, scale in SCALES["prismatic"].items()}
    for row in np.flatnonzero(outside[unit])[:1]:
        millimetres = not outside["mm"].any() and values.max() > 1
        fix = "They fit as mm: set `units: mm`." if millimetres else "Give the width between the pads."
        raise InputError(
            f"{table.places[row]}: the width is {values[row]:.6g} {unit}, "
            f"but the gripper opens to {widest:.3f} m. {fix}"
        )
    return np.clip(values * SCALES["prismatic"][unit], 0, widest)


def _check_width(table: Table, joints: Sequence[Joint], arm: Arm) -> None:
    rows, width = table.values.shape
    if width != len(joints):
        fix = "Choose them with `columns`." if width > len(joints) else "Check `columns` and the rig."
        turned = " Each row must be one frame." if rows == len(joints) else ""
        raise InputError(
            f'{table.places[0]}: {width} values a frame, but the arm "{arm.name}" has {len(joints)} joints: '
            f"{', '.join(map(_short, joints))}. {fix}{turned}"
        )


def _short(joint: Joint) -> str:
    return joint.name.partition("/")[2]


def _unit(kind: str, units: Sequence[str]) -> str:
    return next(unit for unit in (*units, *SCALES[kind]) if unit in SCALES[kind])


def _scales(joints: Sequence[Joint], units: Sequence[str]) -> list[float]:
    return [SCALES[joint.kind][_unit(joint.kind, units)] for joint in joints]


def _outside(positions: Floats, joints: Sequence[Joint]) -> Array:
    def slack(joint: Joint) -> float:
        # A joint that turns all the way round may be counted from 0 or from -pi.
        endless = joint.kind == "revolute" and joint.upper - joint.lower > 2 * math.pi - 0.01
        return SLACK[joint.kind] + math.pi * endless

    lower, upper = np.transpose([(joint.lower - slack(joint), joint.upper + slack(joint)) for joint in joints])
    return (positions < lower) | (positions > upper)
