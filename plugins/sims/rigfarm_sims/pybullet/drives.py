"""The model's servos, rotors, joint friction and couplings, none of which Bullet has in that form.

A servo's torque is worked out here and applied to its joint. What is hard is the rotor: Bullet has no armature, and a
25 g finger under a servo that was tuned for a kilogram of it would fly apart. So each step predicts the accelerations
with the rotors in, and Bullet's own velocity motor is set to bring them about, with a force that is confined between
the servo's torque and that torque less what the rotor takes. In free motion the joint then moves as it would with its
rotor, and against anything that holds it still it presses with exactly the servo's torque.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pybullet
from scipy.linalg import block_diag

from rigfarm.model import Array, Floats, Joint, Mimic, Servo, joint_position
from rigfarm_sims.pybullet.body import Body
from rigfarm_sims.pybullet.quiet import quiet
from rigfarm_sims.pybullet.urdf import SCALE, unit_of

STALE_STEPS = 8
"""How long the prediction uses one mass matrix and one gravity load. Its errors count as any unforeseen load does."""
COUPLING_RECOVERY = 0.8
_UNBREAKABLE = 1e9
_NO_SERVO = Servo.model_construct(stiffness=0.0, damping=0.0)


class Drives:
    """Every joint of an episode. Arrays are in the order of `joints`, and in metres, radians and newtons."""

    def __init__(self, bodies: Sequence[Body], start: Mapping[str, float], timestep: float) -> None:
        self._client, self._bodies = bodies[0].client, [body for body in bodies if body.joints]
        self.joints = {name: joint for body in self._bodies for name, joint in body.joints.items()}
        joints, names = list(self.joints.values()), list(self.joints)
        stops = np.cumsum([len(body.joints) for body in self._bodies]).tolist()
        self._spans = [slice(stop - len(body.joints), stop) for body, stop in zip(self._bodies, stops, strict=True)]
        self._timestep, self._steps = timestep, 0
        self._unit = np.array([unit_of(joint) for joint in joints])
        self._force_unit = SCALE**2 / self._unit
        servos = [joint.servo or _NO_SERVO for joint in joints]
        self._stiffness, self._servo_damping = np.reshape([(s.stiffness, s.damping) for s in servos], (-1, 2)).T
        figures = [(joint.effort, joint.damping, joint.friction, joint.armature) for joint in joints]
        self._effort, self._damping, friction, armature = np.reshape(figures, (-1, 4)).T
        self._follow = np.zeros((len(joints), len(joints)))
        """The speed of every joint, from the speeds of those that follow no other."""
        for row, joint in enumerate(joints):
            law = joint.mimic or Mimic(leader=joint.name)
            self._follow[row, names.index(law.leader)] = law.multiplier
        self._armature, self._saturated = armature, b""
        self._followers = np.array([joint.mimic is not None for joint in joints])
        friction = friction @ np.abs(self._follow)
        # Where there is no servo, as in a drawer, Bullet's motor is free to be the friction itself.
        self._brake = friction * (self._stiffness @ np.abs(self._follow) == 0)
        self._friction = friction - self._brake
        self._braked, self._rubs = np.flatnonzero(self._brake), bool(self._friction.any())
        for body in self._bodies:
            _assemble(body, start)
        self._read()
        if joints:
            # The first time, Bullet warns of any axis whose length is off in its last digits.
            with quiet(1):
                self._linearise()

    def _read(self) -> None:
        states = [s for b in self._bodies for s in pybullet.getJointStates(b.id, b.joint_indices, b.client)]
        self.qpos, self.qvel = np.array([[s[0] for s in states], [s[1] for s in states]]) / self._unit

    def _linearise(self) -> None:
        masses, loads = [], []
        for body, span in zip(self._bodies, self._spans, strict=True):
            mass, load = _dynamics(body, (self.qpos * self._unit)[span], (self.qvel * self._unit)[span])
            masses.append(mass)
            loads.append(load)
        self._mass = self._follow.T @ (block_diag(*masses) * self._unit / self._force_unit[:, None]) @ self._follow
        self._load = np.concatenate(loads) / self._force_unit @ self._follow

    def _add_rotors(self, saturated: Array) -> None:
        """Damping is integrated implicitly, which comes to a little more inertia. A servo at its limit has none."""
        damping = self._damping + self._servo_damping * ~saturated
        self._rotor = (self._armature + self._timestep * damping) @ self._follow**2
        self._mobility = np.linalg.inv(self._mass + np.diag(self._rotor + self._followers))
        self._saturated = saturated.tobytes()

    def step(self, setpoints: Floats) -> Floats:
        """Drive the joints through one physics step, and return what each servo gave."""
        if not self.joints:
            pybullet.stepSimulation(self._client)
            return setpoints
        wanted = self._stiffness * (setpoints - self.qpos) - self._servo_damping * self.qvel
        servo = np.minimum(np.maximum(wanted, -self._effort), self._effort)
        stale, saturated = self._steps % STALE_STEPS == 0, servo != wanted
        self._steps += 1
        if stale:
            self._linearise()
        if stale or saturated.tobytes() != self._saturated:
            self._add_rotors(saturated)
        torque = (servo - self._damping * self.qvel) @ self._follow
        if self._rubs:
            stopping = self.qvel / self._mobility.diagonal() / self._timestep / 2
            torque -= (stopping + torque - self._load).clip(-self._friction, self._friction)
        acceleration = self._mobility @ (torque - self._load)
        half = self._rotor * acceleration / 2
        speed, leeway = self.qvel + self._timestep * acceleration, np.abs(half)
        if len(self._braked):
            speed[self._braked], leeway[self._braked] = 0, self._brake[self._braked]
            half[self._braked] = 0
        self._send(torque - half, speed, leeway)
        pybullet.stepSimulation(self._client)
        self._read()
        return servo

    def _send(self, torque: Floats, speed: Floats, leeway: Floats) -> None:
        torques, leeways = (torque * self._force_unit).tolist(), (leeway * self._force_unit).tolist()
        speeds = (speed * self._unit).tolist()
        for body, span in zip(self._bodies, self._spans, strict=True):
            joints = body.id, body.joint_indices
            pybullet.setJointMotorControlArray(
                *joints,
                pybullet.VELOCITY_CONTROL,
                targetVelocities=speeds[span],
                forces=leeways[span],
                physicsClientId=body.client,
            )
            pybullet.setJointMotorControlArray(
                *joints, pybullet.TORQUE_CONTROL, forces=torques[span], physicsClientId=body.client
            )


def _dynamics(body: Body, qpos: Floats, qvel: Floats) -> tuple[Floats, Floats]:
    """The mass matrix of a body's joints, and the torques that gravity and their speeds ask for."""
    count, positions = len(qpos), qpos.tolist()
    mass = np.array(pybullet.calculateMassMatrix(body.id, positions, physicsClientId=body.client))[-count:, -count:]
    if body.free:
        # What a loose object's joints bear depends on what holds it, so it is left unforeseen.
        return mass, np.zeros(count)
    load = pybullet.calculateInverseDynamics(
        body.id, positions, qvel.tolist(), [0.0] * count, physicsClientId=body.client
    )
    return mass, np.array(load)


def _assemble(body: Body, start: Mapping[str, float]) -> None:
    """Put the joints where they start, and gear followers to their leaders."""
    index = dict(zip(body.joints, body.joint_indices, strict=True))
    for name, joint in body.joints.items():
        position = joint_position(joint, start) * unit_of(joint)
        pybullet.resetJointState(body.id, index[name], position, physicsClientId=body.client)
        if joint.mimic:
            _gear(body, joint, joint.mimic, index)


def _gear(body: Body, joint: Joint, mimic: Mimic, index: Mapping[str, int]) -> None:
    ends, origin = (body.id, index[joint.name], body.id, index[mimic.leader]), (0, 0, 0)
    gear = pybullet.createConstraint(*ends, pybullet.JOINT_GEAR, (1, 0, 0), origin, origin, physicsClientId=body.client)
    # PyBullet takes a ratio of zero to mean that none was given.
    ratio = -mimic.multiplier * unit_of(joint) / unit_of(body.joints[mimic.leader]) or 1e-12
    pybullet.changeConstraint(
        gear,
        gearRatio=ratio,
        relativePositionTarget=mimic.offset * unit_of(joint),
        erp=COUPLING_RECOVERY,
        maxForce=_UNBREAKABLE,
        physicsClientId=body.client,
    )
