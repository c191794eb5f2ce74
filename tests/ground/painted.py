"""Small recordings of a table with known objects, painted flat from known cameras."""

from pathlib import Path

import cv2
import numpy as np

from rigfarm.ground.workcell import Workcell
from rigfarm.model import (
    RecordedArm,
    RecordedCamera,
    Recording,
    SceneCamera,
    apply,
    forward_kinematics,
    invert,
    look_at,
)
from rigfarm.optics import Shapes

HEIGHT, FRAMES, TEXEL = -0.04, 5, 0.002
CORNER, SIZE = (-0.1, 0.55), (0.75, 1.1)
"""The table's least x and most y, and its sides."""
LIGHT = np.array([0.5, 0.3, -1.0])
FITTED = {"parent_from_camera": {"label": "fitted", "uncertainty": {"m": 0.002, "rad": 0.002}}}
_rng = np.random.default_rng(0)
_GRAIN = cv2.GaussianBlur(_rng.normal(size=(round(SIZE[1] / TEXEL), round(SIZE[0] / TEXEL))), (0, 0), 4)
TOP = ((1 + 0.035 * _GRAIN / _GRAIN.std())[..., None] * (190, 165, 130)).astype(np.float32)


def camera_at(eye):
    K, pose = ((300, 0, 159.5), (0, 300, 119.5), (0, 0, 1)), look_at(eye, (0.28, 0, 0)).tolist()
    return SceneCamera(width=320, height=240, K=K, parent_from_camera=pose, verdict="good", provenance=FITTED)


class Stack(list):
    def read(self, indices):
        return (self[index] for index in indices)


def paint(camera, rig=None, positions=None, items=()):
    """With no rig and no items, the bare table."""
    pose = np.array(camera.parent_from_camera)
    projection = camera.K @ invert(pose)[:3]
    plane = np.array([[TEXEL, 0, CORNER[0] + TEXEL / 2], [0, -TEXEL, CORNER[1] - TEXEL / 2], [0, 0, HEIGHT], [0, 0, 1]])
    top, shade = TOP.copy(), np.zeros(TOP.shape[:2], np.uint8)
    for item in items:
        points = apply(item.links[0].pose.matrix, item.corners)
        cast = (points + LIGHT * (points[:, 2:] - HEIGHT))[:, :2]
        cv2.fillConvexPoly(shade, cv2.convexHull(((cast - CORNER) / (TEXEL, -TEXEL)).astype(np.int32)), 1)
    top[shade > 0] *= 0.6
    image = cv2.warpPerspective(top, projection @ plane, (camera.width, camera.height), borderValue=(40, 50, 70))
    if rig:
        links = [*rig.links, *(link for item in items for link in item.links)]
        world_from = forward_kinematics(links, positions)
        labels = Shapes(links).draw(np.array([world_from[link.name] for link in links]), camera, pose)[1]
        colors = np.array([link.visuals[0].material.color if link.visuals else (0, 0, 0) for link in links])
        image[labels >= 0] = 230 * colors[labels[labels >= 0]]
    return (cv2.GaussianBlur(image, (0, 0), 0.6) + _rng.normal(0, 1, image.shape)).clip(0, 255).astype(np.uint8)


def painted_cell(rig, cameras, *layouts):
    """An episode for each layout of items, in which the arms swing about their first joints."""
    swings = np.linspace(0, 0.9, FRAMES)[:, None] * np.eye(6)[0]
    arms = {arm.name: RecordedArm(joints=arm.home + way * swings) for arm, way in zip(rig.arms, (-1, 1), strict=True)}
    poses = [
        {name: q for arm in rig.arms for name, q in arm.positions(arms[arm.name].joints[frame]).items()}
        for frame in range(FRAMES)
    ]
    recordings = [
        Recording(
            path=Path("painted"),
            arms=arms,
            cameras={
                name: RecordedCamera(images=Stack(paint(camera, rig, pose, items) for pose in poses))
                for name, camera in cameras.items()
            },
        )
        for items in layouts
    ]
    return Workcell(rig=rig, recordings=recordings, cameras=cameras)
