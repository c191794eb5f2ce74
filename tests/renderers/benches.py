"""Small scenes for the renderers' tests: things on the table of a rig whose robots have no shapes."""

import numpy as np

from rigfarm.model import (
    CONTACT,
    Camera,
    EpisodeModel,
    Item,
    Link,
    Material,
    Pose,
    Rollout,
    Table,
    Trace,
    Visual,
    forward_kinematics,
    look_at,
)
from rigfarm.optics import Light, Lighting, draw_appearance, parse_look
from rigfarm_renderers.raster import Raster

TABLE = Table(centre=(0, 0), size=(1.0, 1.0))


def camera(eye=(0, -0.001, 0.6), target=(0, 0, 0), width=160, height=120, focal=160, **more):
    K = [[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]]
    return Camera(width=width, height=height, K=K, parent_from_camera=look_at(eye, target).tolist(), **more)


def thing(name, geometry, xyz, **material):
    visual = Visual(geometry=geometry, material=Material(**material))
    return Item(name=name, kind="thing", links=(Link(name=name, pose=Pose(xyz=xyz), visuals=(visual,)),))


def rollout_of(model, *joints):
    """A rollout with one step for each set of joint positions."""
    frames = [forward_kinematics(model.links, each) for each in joints or [model.rig.home()]]
    poses = [[Pose.of(frame[link.name]) for link in model.links] for frame in frames]
    rows = np.array([[(*pose.xyz, *pose.wxyz) for pose in step] for step in poses], np.float32)
    none = np.zeros((len(rows), 0), np.float32)
    trace = Trace(qpos=none, qvel=none, effort=none, link_poses=rows, contacts=np.zeros(0, CONTACT))
    return Rollout(model=model, state=none, action=none, trace=trace)


def bench(rig, *things, table=TABLE, **cameras):
    """The link "holder" stands at the world's origin, to carry a camera that does not count as fixed."""
    links = (*(link.but(visuals=()) for link in rig.links), Link(name="holder"))
    bare = rig.but(links=links, cameras=cameras or {"cam": camera()}, table=table)
    return rollout_of(EpisodeModel(rig=bare, objects=things, instruction=""))


def styled(rollout, look="plain", scene=None, seed=0):
    return draw_appearance(parse_look(look, scene), rollout.model, scene, seed)


def lit_from(appearance, direction, softness=0.1):
    key = Light(direction=np.divide(direction, np.linalg.norm(direction)).tolist(), strength=0.7, softness=softness)
    return appearance.but(lighting=Lighting(key=key, fill=key.but(strength=0), ambient=0.3))


def pictures(rollout, appearance=None):
    return next(Raster().render(rollout, appearance or styled(rollout)))


def rgb(rollout, appearance=None):
    return pictures(rollout, appearance)["cam"].rgb().astype(int)


def pixel_of(cam, point):
    """Row and column."""
    x, y, w = cam.K @ (np.linalg.inv(cam.parent_from_camera) @ (*point, 1))[:3]
    return round(y / w), round(x / w)
