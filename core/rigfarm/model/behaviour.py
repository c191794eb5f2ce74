"""How a real robot follows its commands, and how its operator moves it."""

import statistics
from collections.abc import Mapping

from pydantic import Field, NonNegativeFloat, PositiveFloat

from rigfarm.errors import InputError
from rigfarm.model.conventions import channels_of
from rigfarm.model.data import Data
from rigfarm.model.dialect import Dialect
from rigfarm.model.links import joints_of
from rigfarm.model.provenance import Provenance
from rigfarm.model.rig import Arm, Rig, Servos

LEAST_SQUEEZE = 0.004
"""Metres. With less, a grasp that is a little off its plan does not press with the gripper's force."""


class Behaviour(Data):
    """What a recording's readings and commands show. What they do not show is None, and stays the rig's."""

    delay: float | None = Field(default=None, ge=0, le=1)
    """Seconds by which readings trail commands."""
    opening: Mapping[str, PositiveFloat] = {}
    """By arm: metres that its gripper is opened to."""
    squeeze: Mapping[str, NonNegativeFloat] = {}
    """By arm: metres by which the command is narrower than what is held."""
    shuts: tuple[str, ...] = ()
    """The arms whose gripper is told to shut all the way, whatever it holds."""
    tempo: float | None = Field(default=None, ge=0.1, le=3)
    dialect: Dialect | None = None
    """The recording's rate, channels and keys, which a farm then has too."""
    provenance: Mapping[str, Provenance] = {}
    """By `delay`, `tempo`, `opening.<arm>` and `squeeze.<arm>`. The note of an unknown one says what to record."""

    def applied(self, rig: Rig) -> Rig:
        """A rig that behaves so, and speaks the recording's dialect."""
        rig = _speaking(rig, self.dialect) if self.dialect else rig
        servos = rig.servos if self.delay is None else _trailing(rig, self.delay)
        return rig.but(arms=[self._gripping(arm) for arm in rig.arms], servos=servos, tempo=self.tempo or rig.tempo)

    def _gripping(self, arm: Arm) -> Arm:
        if not (arm.gripper and arm.grip):
            return arm
        opening = min(self.opening.get(arm.name, arm.grip.opening), arm.gripper.max_width)
        squeeze = max(self.squeeze[arm.name], LEAST_SQUEEZE) if arm.name in self.squeeze else arm.grip.squeeze
        return arm.but(grip=arm.grip.but(opening=opening, squeeze=opening if arm.name in self.shuts else squeeze))


def _speaking(rig: Rig, dialect: Dialect) -> Rig:
    try:
        state, action = channels_of(dialect.channels, rig.arms, joints_of(rig.links))
    except InputError as error:
        raise InputError(f"scene.json: behaviour.dialect.{error} Use the rig that it was calibrated with.") from error
    # A camera that the dataset lacks would keep the two from merging.
    kept = {name: camera for name, camera in rig.cameras.items() if name in (dialect.dataset.cameras or rig.cameras)}
    return rig.but(
        rate=dialect.rate,
        state_channels=state,
        action_channels=action,
        conventions=dialect.channels,
        dataset=dialect.dataset,
        cameras=kept,
        placeholders=[name for name in rig.placeholders if name in kept],
    )


def _trailing(rig: Rig, seconds: float) -> Servos:
    """Servos whose state trails the action by this much in all.

    A command is spread over one tick, and a damped servo follows a steady motion at a distance, unless it is given
    the damping's torque in advance.
    """
    joints = [joints_of(rig.links)[name] for arm in rig.arms for name in arm.joints]
    damped = statistics.median((j.servo.damping + j.damping) / j.servo.stiffness for j in joints if j.servo)
    spare, mode = seconds - 1 / rig.rate, rig.servos.feed_forward
    if mode == "gravity" and spare < damped / 2:
        mode = "dynamics"
    return Servos(delay=max(spare - damped * (mode != "dynamics"), 0), feed_forward=mode)
