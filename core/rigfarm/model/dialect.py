"""The names, order and units in which a user's robot speaks, and the keys of its datasets."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, PositiveInt, model_validator

from rigfarm.model.data import Data, Vec2

Space = Literal["joints", "end_effector"]
Angles = Literal["rad", "deg", "mdeg", "ticks", "percent"]
Lengths = Literal["m", "mm", "um"]
Key = Annotated[str, Field(pattern=r"^\w[\w\-. ]{0,127}$")]
"""A feature's name. It becomes a folder's, so it holds no separator."""


class GripperRange(Data):
    """What a gripper's channel reads when it is shut and when it is all the way open. Either may be the larger."""

    closed: float
    open: float
    motor: bool = False
    """True where the reading follows the motor over all its travel, and not the width between the pads."""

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
    """In place of a unit: the value at the two ends of the joint's travel, or with the gripper shut and open."""
    travel: Vec2 | None = None
    """The joint's positions at the ends of its motor's calibrated travel; by default its limits."""

    @model_validator(mode="after")
    def _spans(self) -> Self:
        for field, ends in (("range", self.range), ("travel", self.travel)):
            if ends and ends[0] == ends[1]:
                raise ValueError(f"the two ends of `{field}` must differ")
        return self


class Conventions(Data):
    """What the numbers of the dataset's state and action are."""

    state: Space = "joints"
    action: Space = "joints"
    """`end_effector` is the flange's xyz, roll, pitch and yaw in the arm's base. The gripper follows either."""
    angles: Angles = "rad"
    """`ticks` are 4096 a turn, with zero at 2048. `percent` is -100 to 100 over each joint's travel."""
    lengths: Lengths = "m"
    gripper: GripperRange | None = None
    """By default the width between the pads."""
    gripper_action: GripperRange | None = None
    """The action's, where it is not the state's."""
    guessed: bool = False
    """True where the joints' zeros and travels were not measured, so that calibration does not trust them."""
    each: Mapping[str, ChannelEntry] = {}
    """By a channel's default name, such as `joint1`, or `left_gripper` on a rig with several arms."""
    order: tuple[str, ...] | None = None
    """Every channel, by its new name or its default one."""


class Keys(Data):
    """What a LeRobot dataset calls the robot and its features, and how it stores them."""

    robot_type: str | None = ""
    """By default the rig's name."""
    state: Key | Mapping[Key, PositiveInt] = "observation.state"
    """One feature, or several with the number of channels that each takes."""
    action: Key | Mapping[Key, PositiveInt] = "action"
    cameras: Mapping[str, Key] = {}
    """By a camera's name; by default `observation.images.<name>`."""
    codec: Literal["h264", "av1", "hevc"] = "h264"
    deltas: tuple[str, ...] = ()
    """Channels whose action is stored as the target less the state of the same row."""
    declared: Mapping[Key, Mapping[str, JsonValue]] = {}
    """By feature: fields of `info.json`, such as `names`, in place of the usual ones."""


class Dialect(Data):
    """The conventions of one dataset, which a farm must share to be trained on with it."""

    rate: int = Field(ge=1, le=500)
    channels: Conventions = Conventions()
    dataset: Keys = Keys()
