"""A picture of a rig: the whole cell from two sides, above what each of its cameras sees."""

import dataclasses

import cv2
import numpy as np

from rigfarm.model import Array, Camera, Rollout, look_at, rotation_about
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.protocols import Renderer

WIDTH, HEIGHT = 1280, 480
SIDES = {"from the front": (1.0, -0.55, 0.5), "from the side": (0.1, 1.15, 0.3)}


def portrait(rollout: Rollout, renderer: Renderer) -> bytes:
    """A PNG of the first moment of a rollout."""
    rig = rollout.model.rig
    cameras = {f" {name}": _onlooker(rollout, side) for name, side in SIDES.items()} | dict(rig.cameras)
    model = rollout.model.but(rig=rig.but(cameras=cameras))
    first = dataclasses.replace(rollout, model=model, state=rollout.state[:1], action=rollout.action[:1])
    pictures = next(iter(renderer.render(first, draw_appearance(parse_look("plain", None), model, None, 0))))
    panels = [(name.strip(), pictures[name].rgb()) for name in cameras]
    rows = [_row(each) for each in (panels[: len(SIDES)], panels[len(SIDES) :]) if each]
    return cv2.imencode(".png", np.vstack(rows)[..., ::-1])[1].tobytes()


def _onlooker(rollout: Rollout, side: tuple[float, float, float]) -> Camera:
    rig = rollout.model.rig
    points = np.vstack([rollout.trace.link_poses[0, : len(rig.links), :3], (*rig.workspace.centre, rig.table.height)])
    points = points[points[:, 2] > rig.table.height - 0.2]
    middle, size = (points.min(axis=0) + points.max(axis=0)) / 2, float(np.linalg.norm(np.ptp(points, axis=0)))
    eye = middle + rotation_about((0, 0, 1), rig.workspace.yaw) @ side * (0.95 * size + 0.3)
    K = ((620, 0, WIDTH / 4), (0, 620, HEIGHT / 2), (0, 0, 1))
    return Camera(width=WIDTH // 2, height=HEIGHT, K=K, parent_from_camera=look_at(eye, middle).tolist())


def _row(panels: list[tuple[str, Array]]) -> Array:
    """Side by side at one height, each with its name."""
    aspects = np.array([pixels.shape[1] / pixels.shape[0] for _, pixels in panels])
    height = int(min(WIDTH / aspects.sum(), HEIGHT))
    row, left = np.full((height, WIDTH, 3), 32, np.uint8), 0
    for (name, pixels), width in zip(panels, (aspects * height).astype(int).tolist(), strict=True):
        row[:, left : left + width] = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
        (length, _), _ = cv2.getTextSize(name, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
        row[:24, left : left + min(length + 16, width)] //= 3
        cv2.putText(row, name, (left + 8, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
        left += width
    return row
