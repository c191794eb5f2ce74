"""Single pictures from `raster`, for references where there is no photograph."""

from dataclasses import fields, replace

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.model import CONTACT, Array, Camera, EpisodeModel, Rollout, Trace, forward_kinematics
from rigfarm.optics import Appearance, Look, draw_appearance
from rigfarm_renderers.raster import Raster


def still_at(rollout: Rollout, appearance: Appearance, step: int) -> dict[str, Array]:
    """By camera, one step under the episode's look."""
    trace, rows = rollout.trace, slice(step, step + 1)
    contacts = trace.contacts[trace.contacts["step"] == step]
    contacts["step"] = 0
    arrays = {each.name: getattr(trace, each.name)[rows] for each in fields(Trace)} | {"contacts": contacts}
    moment = replace(rollout, state=rollout.state[rows], action=rollout.action[rows], trace=Trace(**arrays), phases=())
    return {name: each.rgb().copy() for name, each in next(Raster().render(moment, appearance)).items()}


def still_at_home(model: EpisodeModel, camera: Camera) -> tuple[Array, Array]:
    """A model's colours and its links, in plain light and with no room."""
    world_from = forward_kinematics(model.links, model.rig.home())
    poses = np.array([world_from[link.name] for link in model.links])
    turns = Rotation.from_matrix(poses[:, :3, :3]).as_quat(scalar_first=True)
    none, link_poses = np.zeros((1, 0), np.float32), np.hstack([poses[:, :3, 3], turns])[None].astype(np.float32)
    trace = Trace(qpos=none, qvel=none, effort=none, link_poses=link_poses, contacts=np.zeros(0, CONTACT))
    plain = draw_appearance(Look(words=("plain",)), model, None, 0)
    appearance = plain.but(cameras={"portrait": camera}, room=plain.room[:1])
    picture = next(Raster().render(Rollout(model=model, state=none, action=none, trace=trace), appearance))["portrait"]
    return picture.rgb().copy(), picture.mask()
