"""Stepping one episode in MuJoCo."""

import logging

import mujoco
import numpy as np

from rigfarm.errors import RigfarmError
from rigfarm.model import CONTACT, Array, EpisodeModel, Floats, Observation, joints_of, merge_contacts
from rigfarm_sims.mujoco.elements import to_text
from rigfarm_sims.mujoco.mjcf import physics_xml

# Left alone, MuJoCo prints its warnings to stdout and writes them to a file in the working folder.
if mujoco.get_mju_user_warning() is None:
    mujoco.set_mju_user_warning(logging.getLogger(__name__).info)


class MuJoCoSimulation:
    """Only `ctrl` is written after the start."""

    def __init__(self, episode: EpisodeModel) -> None:
        try:
            model = self._model = mujoco.MjModel.from_xml_string(to_text(physics_xml(episode)))
        except ValueError as error:
            raise RigfarmError(f"MuJoCo cannot build the episode: {' '.join(str(error).split())}") from error
        # By default MuJoCo answers a diverging state by starting again, in silence.
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
        self._data = mujoco.MjData(model)
        mujoco.mj_resetDataKeyframe(model, self._data, 0)
        joints = joints_of(episode.links)
        ids = [model.joint(name).id for name in joints]
        self._qpos, self._qvel = model.jnt_qposadr[ids], model.jnt_dofadr[ids]
        self._motors = [index for index, joint in enumerate(joints.values()) if joint.servo]
        self._bodies = np.array([model.body(link.name).id for link in episode.links])
        link_of_body = np.zeros(model.nbody, dtype=int)
        link_of_body[self._bodies] = np.arange(len(self._bodies))
        self._link_of_geom = link_of_body[model.geom_bodyid]
        self._link_of_flex = link_of_body[[model.body(item.name).id for item in episode.objects if item.cloth]]
        self._effort = np.zeros(len(joints))
        self._contacts: Array = np.zeros(0, CONTACT)

    def observe(self) -> Observation:
        """The present state, with the contacts and efforts of the last `advance`."""
        data = self._data
        mujoco.mj_kinematics(self._model, data)
        return Observation(
            qpos=data.qpos[self._qpos],
            qvel=data.qvel[self._qvel],
            effort=self._effort.copy(),
            link_poses=np.hstack([data.xpos[self._bodies], data.xquat[self._bodies]]),
            contacts=self._contacts,
            cloth=data.xpos[self._model.flex_vertbodyid],
        )

    def advance(self, setpoints: Floats) -> None:
        """Take one physics step for each row."""
        model, data = self._model, self._data
        ctrl, motor_force = data.ctrl, data.actuator_force
        efforts, touches = np.empty_like(setpoints), []
        for step, row in enumerate(setpoints):
            ctrl[:] = row
            mujoco.mj_step(model, data)
            efforts[step] = motor_force
            if data.ncon and data.nefc:
                contact = data.contact
                rows = contact.efc_address
                # With elliptic cones a contact's first row is its normal force. One that is not solved has no row.
                force = data.efc_force[rows] * (rows >= 0)
                found = contact.geom, contact.flex, contact.pos, contact.frame[:, :3], contact.dist
                touches.append((np.full(len(rows), step), force, *(array.copy() for array in found)))
        self._effort[self._motors] = np.abs(efforts).max(axis=0)
        self._contacts = self._merged(touches)

    def _merged(self, touches: list[tuple[Array, ...]]) -> Array:
        points = np.zeros(sum(len(touch[0]) for touch in touches), CONTACT)
        if touches:
            step, force, geoms, flexes, position, normal, distance = map(np.concatenate, zip(*touches, strict=True))
            points["step"], points["links"], points["force"] = step, self._link_of_geom[geoms], force
            points["point"], points["normal"], points["depth"] = position, normal, -distance
            points["links"][geoms < 0] = self._link_of_flex[flexes[geoms < 0]]
        # Where a cloth lies on itself, no two links meet.
        return merge_contacts(points[points["links"][:, 0] != points["links"][:, 1]])
