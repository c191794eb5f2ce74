"""Where the person's table goes in the rig's world: at its workspace, with the head's view left clear."""

from itertools import product

import numpy as np

from rigfarm.ground.human.things import Story
from rigfarm.ground.human.views import Eye
from rigfarm.model import Array, Camera, Floats, Pose, Rig, apply, forward_kinematics, invert, rotation_about, transform
from rigfarm.model.meshing import vertices_of
from rigfarm.optics import Shapes

TURNS = np.radians([0, -20, 20, -45, 45, -70, 70, -95, 95])
FARTHER = (0.0, 0.03, 0.06, 0.09, 0.12)
ROOM = 0.05
"""Metres that the robot should stay from the head camera."""
TO_SHOULDER = 1 / 3
"""How far what one hand does is laid towards the arm that will do it."""
STRETCH = 0.1
"""Metres by which an arm may reach farther than to the middle of its workspace. Layouts vary by as much again."""
GLANCE = 160


def rig_from_person(rig: Rig, eye: Eye, story: Story) -> Floats:
    """The robot takes the person's place, unless its own body would then fill the picture, or its arm fall short."""
    bodies = [rest.body for thing in story.things for rest in thing.rests]
    feet = np.array([rest.body.foot for deed in story.deeds for rest in (deed.source, deed.destination)])
    middle = np.array([*(feet.min(axis=0) + feet.max(axis=0))[:2] / 2, story.height])
    world_from = forward_kinematics(rig.links, rig.home())
    poses, shapes, small = (
        np.array([world_from[link.name] for link in rig.links]),
        Shapes(rig.links),
        eye.resized(GLANCE),
    )
    camera = camera_of(small, np.eye(4))
    things = np.any([np.zeros(small.size[::-1], bool), *(small.outline(body.points) for body in bodies)], axis=0)
    solid = [(invert(world_from[link.name]), vertices_of(link.colliders)) for link in rig.links if link.colliders]
    ahead = float(np.arctan2(*(eye.world_from_camera[1::-1, 2] - eye.world_from_camera[1::-1, 1])))
    site = transform((*rig.workspace.centre, rig.table.height), rotation_about((0, 0, 1), rig.workspace.yaw))
    moved_by = {link.joint.name: link.name for link in rig.links if link.joint}
    shoulders = np.array([world_from[moved_by[arm.joints[0]]][:3, 3] for arm in rig.arms])
    across = apply(invert(site), shoulders)[:, 1]
    acting = [int(across.argmin() if deed.start.hand == "right" else across.argmax()) for deed in story.deeds]
    site = site @ transform((0, TO_SHOULDER * (across[np.unique(acting)].mean() - across.mean()), 0))
    shoulders = shoulders[np.repeat(acting, 2), :2]
    easy = np.linalg.norm(shoulders - rig.workspace.centre, axis=1) + STRETCH

    def placed(turn: float, farther: float) -> Floats:
        return site @ transform((farther, 0, 0), rotation_about((0, 0, 1), turn - ahead)) @ transform(-middle)

    def cost(turn: float, farther: float) -> float:
        world_from_camera = placed(turn, farther) @ eye.world_from_camera
        covered: Array = shapes.draw(poses, camera, world_from_camera)[1] >= 0
        places = [(apply(link_from_world, world_from_camera[:3, 3]), points) for link_from_world, points in solid]
        room = min(np.linalg.norm(at - at.clip(points.min(axis=0), points.max(axis=0))) for at, points in places)
        hidden = np.count_nonzero(covered & things) / max(things.sum(), 1)
        # With two arms, a turn takes things from the side of the hand that moved them.
        unlike = abs(turn) * 0.25 * len(rig.arms) ** 2 + 2 * farther
        strain = (np.linalg.norm(apply(placed(turn, farther), feet)[:, :2] - shoulders, axis=1) - easy).max(initial=0)
        return float(unlike + 4 * strain + covered.mean() + 2 * hidden + 2 * max(1 - room / ROOM, 0))

    return placed(*min(product(TURNS.tolist(), FARTHER), key=lambda pair: cost(*pair)))


def camera_of(eye: Eye, rig_from_world: Floats) -> Camera:
    """A fixed one."""
    pose = Pose.of(rig_from_world @ eye.world_from_camera).matrix
    return Camera(width=eye.size[0], height=eye.size[1], K=eye.K.tolist(), parent_from_camera=pose.tolist())
