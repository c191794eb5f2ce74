"""LeRobot's calibration files, which say how far each motor travels.

LeRobot counts degrees from the middle of that travel, and takes them for the joint's angle. Its -100 to 100 spans the
travel, backwards where `drive_mode` is 1. A gripper's 0 to 100 spans it from shut to open.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, RootModel, model_validator

from rigfarm.errors import InputError
from rigfarm.model import Arm, Rig, joints_of, read_json, validate
from rigfarm.model.conventions import TICKS, calibrated_opening, calibrated_travel, default_name
from rigfarm.model.decoding.columns import arm_named, fingers_of, match_columns, words
from rigfarm.model.decoding.grippers import SERVO_SHARES
from rigfarm.model.dialect import ChannelEntry, Conventions

OPTION = "--motor-calibration"
MAX_BYTES = 1 << 20


class _Motor(BaseModel):
    id: int = 0
    drive_mode: bool = False
    range_min: int = Field(ge=-TICKS, le=2 * TICKS)
    range_max: int = Field(ge=-TICKS, le=2 * TICKS)

    @model_validator(mode="after")
    def _moves(self) -> Self:
        if not 0 < self.range_max - self.range_min <= TICKS:
            raise ValueError(f"`range_max` must be above `range_min`, by at most {TICKS} ticks. Calibrate it again")
        return self


class _Motors(RootModel[Mapping[str, _Motor]]):
    pass


def calibrated(rig: Rig, files: Sequence[Path]) -> tuple[Conventions, list[str]]:
    """Channels as LeRobot's drivers write them, and what the user should know."""
    if not files:
        return rig.conventions, []
    each: dict[str, ChannelEntry] = {}
    notes = ["`channels.angles` is `percent` for LeRobot's -100 to 100, and `deg` for its `use_degrees`."]
    for arm, file in _by_arm(rig, files):
        if {"leader", "teleoperators"} & set(words("/".join(file.parts[-3:]))):
            notes.append(f"{file.name} may be a leader's calibration. The state is the follower's, so give that one.")
        for source, motor in _motors(file, arm, rig).items():
            name, ticks = default_name(source, rig.arms), motor.range_max - motor.range_min
            if arm.gripper and source == f"{arm.name}/gripper":
                travel = calibrated_opening(arm.gripper, ticks)
            else:
                low, high = calibrated_travel(joints_of(rig.links)[source], ticks)
                travel = (high, low) if motor.drive_mode else (low, high)
                notes += [f"{name} has drive_mode 1: check its direction in the overlays."] * motor.drive_mode
            each[name] = ChannelEntry(name=f"{name}.pos", travel=travel)
    return Conventions(angles="percent", gripper=SERVO_SHARES, each=each), notes


def _by_arm(rig: Rig, files: Sequence[Path]) -> list[tuple[Arm, Path]]:
    """By their names where those tell, and otherwise in the order given."""
    if len(files) != len(rig.arms):
        arms = ", ".join(arm.name for arm in rig.arms)
        raise InputError(f"{OPTION}: give it once for each arm ({arms}), and not {len(files)} times.")
    named = {arm.name: file for file in files if (arm := arm_named(file.stem, rig))}
    rest = iter(files if len(named) < len(files) else ())
    return [(arm, next(rest, None) or named[arm.name]) for arm in rig.arms]


def _motors(file: Path, arm: Arm, rig: Rig) -> dict[str, _Motor]:
    """By the source of each one's channel."""
    content = read_json(file, MAX_BYTES)
    if isinstance(content, dict) and "motor_names" in content:
        raise InputError(
            f"{file}: this is LeRobot's format from before its version 0.3, which holds no travels. "
            "Run `lerobot-calibrate`, or give the zeros and directions in the rig's `channels.each`."
        )
    motors = dict(sorted(validate(_Motors, content, file).root.items(), key=lambda item: item[1].id))
    sources = (*arm.joints, *fingers_of(arm))
    channels = [channel for channel in rig.state_channels if channel.source in sources]
    try:
        columns = match_columns(list(motors), len(motors), channels, rig.but(arms=[arm]))
    except InputError:
        columns = {}
    if len(columns) < len(sources):
        wanted = ", ".join(source.partition("/")[2] for source in sources)
        raise InputError(f'{file}: it has the motors {", ".join(motors)}, but the arm "{arm.name}" has {wanted}.')
    return {source: list(motors.values())[columns[source]] for source in sources}
