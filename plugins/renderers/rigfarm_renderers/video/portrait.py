"""A picture of the robot on white, which is how a model expects the subject of a reference."""

import cv2
import numpy as np

from rigfarm.model import Array, Camera, EpisodeModel, Floats, Rig, Scene, forward_kinematics, look_at
from rigfarm.optics import Lens, Shapes
from rigfarm_renderers.video.stills import still_at_home

DETAIL = 0.001
LEAST_SHARE = 0.02
"""Of a photograph, for the robot in it to be worth cutting out."""
SIDE, MARGIN = 768, 12


def portrait(model: EpisodeModel, scene: Scene | None) -> Array | None:
    """Cut from the real frame that shows most of it, or else drawn."""
    if not model.rig.arms:
        return None
    real = _photographed(model.rig, scene) if scene else None
    pixels, mask = real or _drawn(model)
    if not mask.any():
        return None
    share = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8)[..., None]
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    on_white = (255 + (pixels - 255.0) * share).round().astype(np.uint8)[top : top + height, left : left + width]
    return np.pad(on_white, ((MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)), constant_values=255)


def _photographed(rig: Rig, scene: Scene) -> tuple[Array, Array] | None:
    cameras = {name: each for name, each in scene.cameras.items() if each.fixed and each.verdict != "poor"}
    shapes, found = Shapes(rig.links, DETAIL), []
    for reference in scene.references:
        world_from = forward_kinematics(rig.links, rig.home() | dict(reference.positions))
        poses = np.array([world_from[link.name] for link in rig.links])
        for name in sorted(cameras.keys() & reference.images.keys()):
            pixels = reference.images[name].pixels
            lens = Lens(cameras[name].camera().resized(*pixels.shape[1::-1]))
            links = shapes.draw(poses, lens.pinhole, np.array(cameras[name].parent_from_camera))[1]
            found.append((pixels, lens.bend(links, smooth=False) >= 0))
    # A robot that is near the lens is large, but cut off by the picture's edge.
    found = [each for each in found if each[1].mean() >= LEAST_SHARE]
    return max(found, key=lambda each: each[1].sum() / (_on_border(each[1]) + SIDE / 10) ** 2, default=None)


def _on_border(mask: Array) -> int:
    return int(mask[[0, -1]].sum() + mask[:, [0, -1]].sum())


def _drawn(model: EpisodeModel) -> tuple[Array, Array]:
    rig = model.rig
    world_from = forward_kinematics(rig.links, rig.home())
    points = np.array([world_from[link.name][:3, 3] for link in rig.links if link.visuals] or [np.zeros(3)])
    pixels, links = still_at_home(model.but(objects=()), _facing(points, rig.workspace.yaw))
    return pixels, (links >= 0) & (links < len(rig.links))


def _facing(points: Floats, yaw: float) -> Camera:
    """A camera before the robots and to one side, with all of them in view."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = np.linalg.norm(points - middle, axis=1).max() + 0.15
    eye = middle + 3 * radius * np.array([np.cos(yaw + 0.7), np.sin(yaw + 0.7), 0.4])
    K = ((1.5 * SIDE, 0, SIDE / 2), (0, 1.5 * SIDE, SIDE / 2), (0, 0, 1))
    return Camera(width=SIDE, height=SIDE, K=K, parent_from_camera=look_at(eye, middle).tolist())
