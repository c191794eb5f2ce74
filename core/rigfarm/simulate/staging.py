"""What axes change of a rig: the table's height, the start pose, and one more camera."""

import math

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import WORLD, Camera, Floats, Rig, Scene, Table, Task, apply, invert, joints_of, look_at
from rigfarm.model.assembly import DEFAULT_FOCAL_PER_WIDTH
from rigfarm.model.axes import Viewpoint
from rigfarm.simulate.site import Site, amid_bases

CLAMP, RISER = 0.05, 0.5
"""Metres past the table's edge and above its top within which a robot's base is taken to be mounted on it."""
JOINT_MARGIN = 0.05
"""The share of a joint's range, at each end, that a drawn start stays out of."""
METRES_A_RADIAN = 0.2
AIM_HEIGHT = 0.08


def left_out(rig: Rig, scene: Scene | None, task: Task) -> dict[str, str]:
    """The task's axes that cannot honestly vary in this workcell, each with why."""
    if not task.axes.table_height:
        return {}
    if scene and (label := scene.table.provenance["height"].label) in ("measured", "fitted"):
        return {"table_height": f"the height of the scene's table is {label}"}
    if scene and (scene.table.provenance["height"].range or any(each.plate for each in scene.cameras.values())):
        return {"table_height": "the scene's pictures show one table, whose height varies only as far as it is unknown"}
    if len(_mounted(rig, scene.table.table() if scene else rig.table)):
        return {"table_height": f'the rig "{rig.name}" stands on its table, and would rise with it'}
    return {}


def headroom(rig: Rig) -> float:
    """How far the table could rise before it buried a robot's base."""
    return max(float(_mounted(rig, rig.table, clamp=0).min(initial=math.inf)), 0.0)


def _mounted(rig: Rig, table: Table, clamp: float = CLAMP) -> Floats:
    """The heights above a table of the bases that stand on it."""
    bases = apply(invert(table.link().pose.matrix), [link.pose.xyz for link in rig.links if link.parent == WORLD])
    return bases[(np.abs(bases) < (*np.divide(table.size, 2) + clamp, RISER)).all(axis=1), 2]


def off_home(rig: Rig, radians: float, random: np.random.Generator) -> Rig:
    """A rig whose arms start, and rest, with each joint up to this far from its home."""
    joints, arms = joints_of(rig.links), []
    for arm in rig.arms:
        home = []
        for joint, was in zip((joints[name] for name in arm.joints), arm.home, strict=True):
            reach = radians * (METRES_A_RADIAN if joint.kind == "prismatic" else 1)
            margin = JOINT_MARGIN * min(joint.upper - joint.lower, math.pi)
            low, high = min(joint.lower + margin, was), max(joint.upper - margin, was)
            home.append(round(random.uniform(max(was - reach, low), min(was + reach, high)), 5))
        arms.append(arm.but(home=home))
    return rig.but(arms=arms)


def watched(rig: Rig, site: Site, view: Viewpoint, bearing: float) -> Rig:
    """A rig with a camera that faces the middle of the task."""
    if view.name in rig.cameras:
        raise InputError(f'task.yaml: axes.camera.name: there is a camera "{view.name}" already. Choose another name.')
    target = np.array([*site.centre, rig.table.height + AIM_HEIGHT])
    turn = math.atan2(*np.subtract(site.centre, amid_bases(rig))[::-1]) + bearing
    away = np.array([math.cos(turn), math.sin(turn), math.tan(view.elevation)]) * math.cos(view.elevation)
    focal = DEFAULT_FOCAL_PER_WIDTH * view.width
    camera = Camera(
        width=view.width,
        height=view.height,
        K=((focal, 0, (view.width - 1) / 2), (0, focal, (view.height - 1) / 2), (0, 0, 1)),
        parent_from_camera=look_at(target + view.distance * away, target).tolist(),
    )
    return rig.but(cameras={**rig.cameras, view.name: camera})
