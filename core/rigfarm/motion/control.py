"""Below the action clock: from one action to the motors' setpoints for each physics step.

The setpoints depend on past actions alone, and not on the state, so every simulator gets the same ones.
"""

import numpy as np

from rigfarm.model import Array, EpisodeModel, Floats, Rollout, joints_of
from rigfarm.motion.channels import Channels
from rigfarm.motion.kinematics import Kinematics, kinematics_of


class Controller:
    """Interpolation, limits, feed-forward and delay for a whole rig."""

    def __init__(self, model: EpisodeModel) -> None:
        rig = model.rig
        self._channels = Channels(rig)
        self._arms = {arm.name: _ArmController(kinematics_of(rig, arm), model) for arm in rig.arms}
        self._commands = {arm.name: np.array(arm.resting) for arm in rig.arms}
        resting = np.concatenate([arm.resting for arm in self._arms.values()])
        self._in_flight = np.tile(resting, (round(rig.servos.delay / model.timestep), 1))

    def setpoints(self, action: Array) -> Floats:
        """Physics steps x servos, for the next tick."""
        commands = self._commands = self._channels.commands(action, self._commands)
        fresh = np.hstack([arm.setpoints(commands[name]) for name, arm in self._arms.items()])
        queue = np.vstack([self._in_flight, fresh])
        self._in_flight = queue[len(fresh) :]
        return queue[: len(fresh)]


class _ArmController:
    def __init__(self, kinematics: Kinematics, model: EpisodeModel) -> None:
        self._kinematics, self._rate, self._mode = kinematics, model.rig.rate, model.rig.servos.feed_forward
        joints = list(joints_of(kinematics.links).values())
        figures = [
            (j.lower, j.upper, j.speed, j.servo.stiffness, j.servo.damping + j.damping) for j in joints if j.servo
        ]
        self._lower, self._upper, self._speed, self._stiffness, self._damping = np.array(figures).T
        self._arm = [[joint.name for joint in joints if joint.servo].index(name) for name in kinematics.arm.joints]
        self._ramp = np.linspace(0, 1, model.substeps + 1)[1:, None]
        self._target = kinematics.driven(kinematics.home)
        self._velocity = np.zeros_like(self._target)
        self.resting = self._last = self._target + self._lead(kinematics.home, self._velocity, self._velocity)

    def setpoints(self, command: Floats) -> Floats:
        wanted = self._kinematics.driven(command).clip(self._lower, self._upper)
        velocity = ((wanted - self._target) * self._rate).clip(-self._speed, self._speed)
        target = self._target + velocity / self._rate
        reached = np.concatenate([target[self._arm], command[len(self._arm) :]])
        last = target + self._lead(reached, velocity, (velocity - self._velocity) * self._rate)
        rows = self._last + self._ramp * (last - self._last)
        self._target, self._velocity, self._last = target, velocity, last
        return rows

    def _lead(self, command: Floats, velocity: Floats, acceleration: Floats) -> Floats:
        """Feed-forward as a shift of the setpoint, which keeps it inside the motor's limit."""
        torque = np.zeros_like(velocity)
        if self._mode != "none":
            rates = np.array([velocity[self._arm], acceleration[self._arm]]) * (self._mode == "dynamics")
            torque[self._arm] = self._kinematics.torque(command, *rates) + self._damping[self._arm] * rates[0]
        return torque / self._stiffness


def setpoints(rollout: Rollout) -> Floats:
    """The setpoints that a rollout's actions gave, a row for each physics step."""
    controller = Controller(rollout.model)
    return np.vstack([controller.setpoints(action) for action in rollout.action])
