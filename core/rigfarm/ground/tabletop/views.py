"""A few frames of each camera, each with where it was taken from and what of it the robots hide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from rigfarm.ground.imaging import blurred, distance_to, grown, hull_of, scaled, touching
from rigfarm.ground.workcell import Workcell
from rigfarm.model import Array, Camera, Floats, invert

SIDE, RIDING_SIDE = 640, 480
"""Pixels that larger pictures are shrunk to. A camera on an arm is near enough to need fewer."""
MARGIN, REACH = 0.008, 0.16
"""Shares of a picture's side: round the drawn robot for blur and error, and for the cables and brackets on it."""
CAMERA_RADIUS = 0.04
"""Metres round a camera on an arm that its body is taken to fill."""
CHANGE = 0.22
"""The log of the factor by which a pixel differs from its usual value where something came by."""
DEEPEST_SHADE = -1.0


@dataclass(frozen=True, kw_only=True)
class View:
    """One picture."""

    name: str
    """The camera's."""
    frame: int
    camera: Camera
    world_from_camera: Floats
    image: Array
    hidden: Array
    """Where a robot is, or may be."""
    doubt: float
    """Metres by which what it shows on the table may be misplaced."""

    @property
    def eye(self) -> Floats:
        """Where it was taken from."""
        return self.world_from_camera[:3, 3]

    @property
    def focal(self) -> float:
        """In pixels."""
        return self.camera.K[0][0]

    @cached_property
    def tones(self) -> Array:
        """The picture as `tones_of` has it."""
        return tones_of(self.image)

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """The pixels (... x 2) and depths of points in the world. What is behind the camera is far outside."""
        camera_from_world, ((fx, _, cx), (_, fy, cy), _) = self._camera_from_world, self.camera.K
        x, y, depths = camera_from_world[:3, :3] @ points.reshape(-1, 3).T + camera_from_world[:3, 3:]
        ahead = np.maximum(depths, 1e-6)
        x, y = x / ahead, y / ahead
        if any(self.camera.distortion):
            x, y = _distorted(np.column_stack([x, y]), self.camera).T
        pixels = np.column_stack([fx * x + cx, fy * y + cy])
        return pixels.reshape(*points.shape[:-1], 2), depths.reshape(points.shape[:-1])

    def sees(self, points: Floats) -> tuple[Array, Array, Array]:
        """Whether each point is in the picture and clear of the robots, and the row and column of its pixel."""
        pixels, depths = self.project(points)
        ends = np.subtract(self.hidden.shape[::-1], 1)
        columns, rows = np.moveaxis(np.rint(pixels.clip(0, ends)).astype(int), -1, 0)
        return (
            ((pixels >= 0) & (pixels <= ends)).all(axis=-1) & (depths > 0) & ~self.hidden[rows, columns],
            rows,
            columns,
        )

    def outline(self, points: Floats) -> Array:
        """The silhouette of a convex shape's points, which is empty unless all are ahead."""
        pixels, depths = self.project(points)
        return hull_of(pixels if depths.min() > 0 else pixels[:0], self.hidden.shape)

    def on_plane(self, pixels: Floats, height: float) -> Floats:
        """Where pixels' rays (N x 2) meet a level plane. One that misses it ends far away, in its direction."""
        lens = np.array(self.camera.K), np.array(self.camera.distortion or [0.0] * 4)
        rays = cv2.undistortPoints(np.reshape(pixels, (-1, 1, 2)).astype(float), *lens).reshape(-1, 2)
        rays = np.column_stack([rays, np.ones(len(rays))]) @ self.world_from_camera[:3, :3].T
        lengths = max(self.eye[2] - height, 1e-3) / np.maximum(-rays[:, 2:], 1e-2)
        return np.column_stack([(self.eye + lengths * rays)[:, :2], np.full(len(rays), height)])

    def sample(self, layer: Array, points: Floats) -> Array:
        """A float layer of this picture at a grid of points (H x W x 3), and zero outside it."""
        pixels = self.project(points)[0].clip(-1e4, 1e4).astype(np.float32)
        return cv2.remap(layer, pixels, None, cv2.INTER_LINEAR)

    @cached_property
    def _camera_from_world(self) -> Floats:
        return invert(self.world_from_camera)


def _distorted(rays: Floats, camera: Camera) -> Floats:
    k1, k2, p1, p2, k3, k4, k5, k6 = (*camera.distortion, 0, 0, 0, 0)[:8]
    # Far outside the picture the lens's polynomial would fold back into it.
    most = 0.4 * (camera.width**2 + camera.height**2) / camera.K[0][0] ** 2
    r2 = (rays**2).sum(axis=-1, keepdims=True)
    inside, r2 = r2 < most, np.minimum(r2, most)
    radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
    return rays * radial + inside * (2 * rays * (rays @ (p2, p1))[..., None] + r2 * (p2, p1))


def tones_of(image: Array) -> Array:
    """Brightness, red against green and yellow against blue, as logs: less light changes the first alone."""
    logs = cv2.log(blurred(image, 0.7) + 12)
    return cv2.transform(logs, np.array([[1 / 3, 1 / 3, 1 / 3], [0.7, -0.7, 0], [0.4, 0.4, -0.8]]))


def tint_of(tones: Array) -> Array:
    """How much colour is in some tones, or in their differences."""
    return np.hypot(tones[..., 1], tones[..., 2])


def read_views(cell: Workcell, name: str, episode: int, frames: Sequence[int], images: Sequence[Array]) -> list[View]:
    """Views of some frames, whose pictures are given."""
    real, recorded = cell.cameras[name], cell.recordings[episode].cameras[name]
    shrink = min((SIDE if real.fixed else RIDING_SIDE) / max(real.width, real.height), 1)
    camera = real.camera().resized(max(round(real.width * shrink), 16), max(round(real.height * shrink), 16))
    shape, views = (camera.height, camera.width), []
    given = recorded.masks.read(frames) if recorded.masks else [np.zeros(shape, bool)] * len(frames)
    error = real.provenance["parent_from_camera"].uncertainty
    doubt = float(np.hypot(error.get("m", 0.004), error.get("rad", 0.004) * (0.5 if real.fixed else 0.25)))
    for frame, image, mask in zip(frames, images, given, strict=True):
        view = View(
            name=name,
            frame=frame,
            camera=camera,
            world_from_camera=cell.world_from_camera(name, frame, episode),
            image=scaled(image, shape),
            hidden=scaled(cell.robot_mask(name, frame, episode), shape) | scaled(mask, shape),
            doubt=doubt,
        )
        eyes = [cell.world_from_camera(other, frame, episode)[:3, 3] for other in _riding(cell) if other != name]
        views.append(replace(view, hidden=grown(view.hidden | _balls(view, eyes), MARGIN * max(shape))))
    return _with_trappings(views) if real.fixed and len(views) > 2 else views


def _riding(cell: Workcell) -> list[str]:
    return [name for name, camera in cell.cameras.items() if not camera.fixed]


def _balls(view: View, middles: Sequence[Floats]) -> Array:
    mask = np.zeros(view.hidden.shape, np.uint8)
    for pixel, depth in (view.project(middle) for middle in middles):
        if depth > 2 * CAMERA_RADIUS and np.abs(pixel).max() < 4 * SIDE:
            radius = round(CAMERA_RADIUS * view.focal / float(depth))
            cv2.circle(mask, np.rint(pixel).astype(int).tolist(), radius, (1,), -1)
    return mask > 0


def _with_trappings(views: Sequence[View]) -> list[View]:
    """Also hide what comes and goes with the robots: cables, brackets, and whatever the drawing misses."""
    shape = views[0].hidden.shape
    half = shape[0] // 2, shape[1] // 2
    tones = np.array([scaled(view.tones, half) for view in views])
    away = np.array([scaled(distance_to(view.hidden), half) for view in views]) / max(shape)
    # What a pixel shows with the robots farthest from it is what it shows without them.
    ranks = np.argsort(-np.minimum(away, REACH), axis=0, kind="stable")[:3]
    clearest = np.take_along_axis(tones, ranks[..., None], axis=0)
    usual = clearest.sum(axis=0) - clearest.min(axis=0) - clearest.max(axis=0)
    found = []
    for view, own, distance in zip(views, tones, away, strict=True):
        change = own - usual
        change -= np.median(change[::4, ::4], axis=(0, 1))
        foreign = (tint_of(change) > CHANGE / 2) | (change[..., 0] > CHANGE) | (change[..., 0] < DEEPEST_SHADE)
        attached = touching((foreign & (distance < REACH)) | (distance == 0), distance == 0)
        found.append(replace(view, hidden=view.hidden | grown(scaled(attached & (distance > 0), shape), 3)))
    return found


def opening(views: Sequence[View]) -> View:
    """A fixed camera's first view, with what the robots hide in it taken from the earliest view that shows it."""
    image, missing = views[0].image.copy(), np.ones_like(views[0].hidden)
    for margin in (0.03 * SIDE, 0):
        for view in views:
            taken = missing & ~grown(view.hidden, margin)
            image[taken], missing = view.image[taken], missing & ~taken
    return replace(views[0], image=image, hidden=missing)
