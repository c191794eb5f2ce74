"""A Rollout drawn plainly, by no renderer: each shape in its own flat colour, lit from the camera, and outlined."""

from dataclasses import replace

import cv2
import numpy as np

from rigfarm.model import TABLE, Array, Camera, Floats, Link, Material, Rollout, matrices
from rigfarm.optics import Shapes, morphs_of, rigid_links
from rigfarm.optics.lens import Lens

BACKGROUND, TABLE_COLOR = (0.42, 0.48, 0.56), (0.80, 0.77, 0.70)
DARKEST = 0.14
"""Black is lifted to this, so that a black gripper still shows its form."""
LAMP = np.array([-0.3, -0.45, -0.84])
"""Towards the light, in the camera's axes."""
STEP = 0.025
"""The share of its depth by which a surface must jump to be outlined."""


class PlainDrawing:
    """Draws any step from any camera."""

    def __init__(self, rollout: Rollout) -> None:
        self._rollout = rollout
        # `Shapes` tells links apart, and here colours must be, so each visual and each morph stands as a link.
        visuals = [(index, each) for index, link in enumerate(rigid_links(rollout.model)) for each in link.visuals]
        morphs = morphs_of(rollout)
        self._morphs = [replace(morph, link=len(visuals) + index) for index, morph in enumerate(morphs)]
        stand_ins = [Link(name="", visuals=(visual,)) for _, visual in visuals] + [Link(name="")] * len(morphs)
        self._shapes = Shapes(stand_ins, morphs=self._morphs)
        self._links = np.array([index for index, _ in visuals] + [morph.link for morph in morphs])
        materials = [visual.material for _, visual in visuals] + [morph.material for morph in morphs]
        # Index -1, where nothing is seen, finds the background.
        self._colors = np.array([*map(_color, materials), BACKGROUND], np.float32)
        self._colors[:-1][self._links == rollout.link_index[TABLE]] = TABLE_COLOR
        self._unshaded = np.array([False] * len(visuals) + [morph.glows for morph in morphs] + [True])

    def draw(self, camera: Camera, step: int) -> Array:
        """H x W x 3, 8-bit sRGB."""
        for morph in self._morphs:
            self._shapes.reshape(morph, morph.at(step))
        world_from_link = matrices(self._rollout.trace.link_poses[step])
        world_from_parent = np.eye(4) if camera.fixed else world_from_link[self._rollout.link_index[camera.parent]]
        lens = Lens(camera)
        depth, parts = self._shapes.draw(
            world_from_link[self._links], lens.pinhole, world_from_parent @ np.array(camera.parent_from_camera)
        )
        shade = np.where(self._unshaded[parts], np.float32(1), _shade(depth, lens.pinhole))
        pixels = (self._colors[parts] * (255 * shade[..., None])).astype(np.uint8)
        return lens.bend(pixels, smooth=True)


def _color(material: Material) -> Floats:
    texture = material.texture.pixels[..., :3].mean(axis=(0, 1)) / 255 if material.texture else 1.0
    return (DARKEST + (1 - DARKEST) * np.multiply(material.color, texture)).clip(0, 1)


def _shade(depth: Array, camera: Camera) -> Array:
    """Over a plane, 1 / depth is linear in the pixel, and its coefficients give the normal."""
    nearness = 1 / depth
    (fx, _, cx), (_, fy, cy), _ = camera.K
    down, across = np.gradient(nearness)
    rows, columns = np.indices(depth.shape, np.float32)
    away = np.dstack([across * fx, down * fy, nearness - across * (columns - cx) - down * (rows - cy)])
    facing = -(away @ LAMP.astype(np.float32)) / (np.linalg.norm(away, axis=-1) + 1e-9)
    edges = np.abs(cv2.Laplacian(nearness, cv2.CV_32F)) > STEP * nearness
    return np.where(edges, 0.35, 0.6 + 0.4 * facing.clip(0, 1)).astype(np.float32)
