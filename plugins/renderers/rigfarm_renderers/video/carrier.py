"""The rollout without textures or shadows, and its edges: all that a model is told of shape and motion."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from rigfarm.model import Array, Box, Camera, Floats, Link, Material, Pose, Rollout, Table, Visual, matrices, subtree
from rigfarm.optics import Appearance, Lens, Shapes, backdrop, morphs_of, rigid_links
from rigfarm_renderers.video.canvas import resized
from rigfarm_renderers.video.settings import LARGEST_SIDE

FINER = 2
"""Pixels that are drawn along each of a panel's, so that lines are smooth."""
DETAIL = 0.0002
CREASE = np.cos(np.radians(40))
"""Surfaces that meet at a sharper angle have a line between them."""
LEAST_STEP = 0.01
"""The share of its depth by which a surface must stand before one that is parallel to it."""
LEAST_CONTRAST = 0.2
"""Between the colours of two parts of one thing, for a line where they are flush."""
BACKGROUND = (0.55, 0.55, 0.55)


@dataclass(frozen=True)
class Sketch:
    """One camera at one step."""

    carrier: Array
    """H x W x 3 bytes: flat colours, lit from the camera."""
    edges: Array
    """H x W bytes, 255 on a line."""
    seen: Floats
    """For each arm and then each object: its share of the picture, and its middle across that, from 0 to 1."""


def color_of(material: Material) -> Floats:
    """The sRGB by which it is known: a white cup with a red print is the red cup."""
    texels = material.texture.pixels[::4, ::4].reshape(-1, 3) / 255 if material.texture else np.ones((1, 3))
    return material.color * np.average(texels, axis=0, weights=0.01 + np.ptp(texels, axis=1) ** 2)


class Carrier:
    """One episode, to be sketched at any step. Every visual is drawn as a link of its own, to tell its colour."""

    def __init__(self, rollout: Rollout, appearance: Appearance, cameras: Mapping[str, Camera]) -> None:
        model, morphs = rollout.model, morphs_of(rollout)
        self._rollout, self._cameras = rollout, cameras
        table = len(model.rig.links)
        room = [(table, visual) for visual in _furniture(model.rig.table, appearance)]
        rigid = room + [(k, each) for k, link in enumerate(rigid_links(model)) if k != table for each in link.visuals]
        self._morphs = [replace(morph, link=len(rigid) + k) for k, morph in enumerate(morphs)]
        parts = [*rigid, *((morph.link, morph.visual) for morph in morphs)]
        links = [Link(name=f"part_{k}", visuals=(each,) if k < len(rigid) else ()) for k, (_, each) in enumerate(parts)]
        self._shapes = Shapes(links, DETAIL, morphs=self._morphs)
        self._links, self._room = np.array([link for link, _ in parts]), len(room)
        self._things = len(model.rig.arms) + len(model.objects)
        # A last row answers for -1, where nothing is drawn.
        self._owners = np.append(_owners(rollout)[self._links], self._things)
        self._colors = np.array([*(color_of(each.material) for _, each in parts), BACKGROUND], np.float32)
        differ = np.abs(self._colors[:, None] - self._colors).max(axis=-1) > LEAST_CONTRAST
        self._parted = differ | (self._owners[:, None] != self._owners)
        self._lenses = {name: Lens(_finer(camera)) for name, camera in cameras.items()}
        self._beyond = {name: self._photograph(appearance, name) for name in cameras if name in appearance.plates}

    def _photograph(self, appearance: Appearance, name: str) -> tuple[Array, Array]:
        """The real room and its lines. A model leaves bare what has none."""
        camera = self._cameras[name]
        pixels = resized(backdrop(self._rollout.model.rig.table, appearance, name), camera.width, camera.height)
        lines = cv2.Canny(cv2.GaussianBlur(pixels, (0, 0), 1.4), 40, 100, L2gradient=True)
        return pixels, cv2.convertScaleAbs(cv2.GaussianBlur(lines, (3, 3), 0.6), alpha=1.4)

    def sketch(self, step: int) -> dict[str, Sketch]:
        """By camera."""
        world_from_link = matrices(self._rollout.trace.link_poses[step])
        for morph in self._morphs:
            self._shapes.reshape(morph, morph.at(step))
        return {name: self._view(name, world_from_link) for name in self._cameras}

    def _view(self, name: str, world_from_link: Floats) -> Sketch:
        camera, lens = self._cameras[name], self._lenses[name]
        world_from_parent = np.eye(4) if camera.fixed else world_from_link[self._rollout.link_index[camera.parent]]
        world_from_camera = world_from_parent @ camera.parent_from_camera
        depth, parts = self._shapes.draw(world_from_link[self._links], lens.pinhole, world_from_camera)
        if name in self._beyond:
            depth[parts < self._room], parts[parts < self._room] = np.inf, -1
        nearness = np.maximum(1 / depth, 1e-3)
        normals = _normals(nearness, lens.pinhole)
        lit = (self._colors[parts] * (115 + 140 * np.abs(normals[..., 2:]))).clip(0, 255).astype(np.uint8)
        carrier, edges, empty = (
            resized(lens.bend(each, smooth=True), camera.width, camera.height)
            for each in (lit, self._lines(parts, nearness, normals), np.uint8(255) * (parts < 0))
        )
        if name in self._beyond:
            pixels, lines = self._beyond[name]
            carrier[empty > 127], edges[empty == 255] = pixels[empty > 127], np.maximum(edges, lines)[empty == 255]
        return Sketch(carrier, edges, self._seen(lens.bend(parts, smooth=False)[::FINER, ::FINER]))

    def _lines(self, parts: Array, nearness: Array, normals: Array) -> Array:
        lines = np.zeros(parts.shape, np.bool_)
        for axis in range(2):
            marks, part, near, normal = (each.swapaxes(0, axis) for each in (lines, parts, nearness, normals))
            stepped = np.abs(near[:-2] + near[2:] - 2 * near[1:-1]) > LEAST_STEP * near[1:-1]
            creased = np.einsum("ijk,ijk->ij", normal[:-2], normal[2:]) < CREASE
            marks[1:-1] |= stepped | creased | self._parted[part[:-2], part[2:]]
        return np.uint8(255) * lines

    def _seen(self, parts: Array) -> Floats:
        owners = self._owners[parts]
        across = np.broadcast_to(np.linspace(0, 1, owners.shape[1]), owners.shape)
        counts, sums = (np.bincount(owners.ravel(), each, self._things + 1)[:-1] for each in (None, across.ravel()))
        return np.column_stack([counts / owners.size, sums / np.maximum(counts, 1)])


def _finer(camera: Camera) -> Camera:
    large = max(camera.width, camera.height) > LARGEST_SIDE // FINER
    return camera if large else camera.resized(FINER * camera.width, FINER * camera.height)


def _furniture(table: Table, appearance: Appearance) -> Iterator[Visual]:
    """The table and the look's room, so that chunks agree on it. A plate shows them as they are."""
    top = Material(color=appearance.table.mean_color.tolist())
    yield from (visual.but(material=top) for visual in table.link().visuals)
    for block in (*appearance.room, *appearance.legs):
        material = Material(color=block.finish.mean_color.tolist())
        yield Visual(geometry=Box(size=block.size), pose=Pose(xyz=block.centre), material=material)


def _owners(rollout: Rollout) -> Array:
    """For each link, the index of its arm or object, or one more than the last."""
    model = rollout.model
    things = [*(subtree(model.rig.links, arm.base) for arm in model.rig.arms), *(each.links for each in model.objects)]
    owners = np.full(len(model.links), len(things))
    for index, links in enumerate(things):
        owners[[rollout.link_index[link.name] for link in links]] = index
    return owners


def _normals(nearness: Array, camera: Camera) -> Array:
    """In the camera's axes. Over a plane, inverse depth is linear in the pixel, and its slopes give the plane."""
    down, right = np.gradient(nearness)
    (fx, _, cx), (_, fy, cy), _ = np.array(camera.K, np.float32)
    rows, columns = (np.arange(side, dtype=np.float32) for side in nearness.shape)
    normals = np.dstack([fx * right, fy * down, nearness - (columns - cx) * right - (rows[:, None] - cy) * down])
    return normals / np.sqrt(np.einsum("ijk,ijk->ij", normals, normals))[..., None]
