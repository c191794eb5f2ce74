"""Recordings with known cameras. Lenses are applied with OpenCV's projection, not with the code under test."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rigfarm.ground.fixed.fit import fit_fixed
from rigfarm.model import (
    Camera,
    RecordedArm,
    RecordedCamera,
    Recording,
    forward_kinematics,
    joints_of,
    look_at,
    rotation_about,
    transform,
)
from rigfarm.optics import Shapes


@dataclass
class Stills:
    """Frames in memory."""

    pictures: list

    def __len__(self):
        return len(self.pictures)

    def read(self, indices):
        return (self.pictures[index] for index in indices)

    def label(self, index):
        return f"still_{index}.png"


def random_joints(rig, rng, count, spread=0.7):
    """By arm, poses about home."""
    joints = joints_of(rig.links)
    limits = {arm.name: np.transpose([(joints[j].lower, joints[j].upper) for j in arm.joints]) for arm in rig.arms}
    return {
        arm.name: np.clip(arm.home + rng.uniform(-spread, spread, (count, len(arm.joints))), *limits[arm.name])
        for arm in rig.arms
    }


def link_poses(rig, joints, frame):
    positions = {k: v for arm in rig.arms for k, v in arm.positions(joints[arm.name][frame]).items()}
    world_from = forward_kinematics(rig.links, positions)
    return np.array([world_from[link.name] for link in rig.links])


def random_camera(rig, joints, rng, close=False, distortion=(), size=(640, 480)):
    """From any side and with any roll. A close one has much of the robot out of view."""
    frames = range(len(next(iter(joints.values()))))
    origins = np.concatenate([link_poses(rig, joints, frame)[:, :3, 3] for frame in frames])
    middle, radius = (origins.min(axis=0) + origins.max(axis=0)) / 2, np.linalg.norm(np.ptp(origins, axis=0)) / 2
    azimuth, elevation = rng.uniform(-np.pi, np.pi), rng.uniform(-0.1, 1.45)
    direction = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    focal = rng.uniform(0.6, 1.1) * size[0]
    distance = radius * focal / size[0] * (rng.uniform(1.3, 1.8) if close else rng.uniform(2.5, 4.5))
    target = middle + radius * rng.uniform(-1, 1, 3) * (0.45 if close else 0.25)
    roll = transform(rotation=rotation_about((0, 0, 1), rng.uniform(-np.pi, np.pi)))
    return Camera(
        width=size[0],
        height=size[1],
        K=((focal, 0, size[0] / 2 + rng.uniform(-8, 8)), (0, focal, size[1] / 2 + rng.uniform(-8, 8)), (0, 0, 1)),
        distortion=distortion,
        parent_from_camera=(look_at(middle + max(distance, 1.05 * radius) * direction, target) @ roll).tolist(),
    )


def true_masks(rig, joints, camera):
    shapes, frames = Shapes(rig.links), range(len(next(iter(joints.values()))))
    K, pose, size = np.array(camera.K), np.array(camera.parent_from_camera), (camera.width, camera.height)
    if not camera.distortion:
        return [shapes.draw(link_poses(rig, joints, frame), camera, pose)[1] >= 0 for frame in frames]
    wide_K = K + np.outer([size[0] / 2, size[1] / 2, 0], [0, 0, 1])
    wide = camera.but(width=2 * size[0], height=2 * size[1], K=wide_K.tolist())
    x, y = cv2.initInverseRectificationMap(K, np.array(camera.distortion), np.eye(3), wide_K, size, cv2.CV_32FC1)
    drawn = (shapes.draw(link_poses(rig, joints, frame), wide, pose)[1] >= 0 for frame in frames)
    return [cv2.remap(mask.astype(np.uint8) * 255, x, y, cv2.INTER_LINEAR) > 127 for mask in drawn]


def roughened(mask, rng, fat):
    """As a segmenter gives it: a wavy edge that is `fat` all round, a bite, a stray blob and specks."""
    height, width = mask.shape
    waves = cv2.resize(rng.normal(0, 0.1, (height // 12, width // 12)), (width, height), interpolation=cv2.INTER_CUBIC)
    rough = (cv2.GaussianBlur(mask.astype(float), (0, 0), 2) + waves.clip(-0.3, 0.3) > 0.5 - fat).astype(np.uint8)
    radius, pixels = int(0.09 * np.sqrt(mask.sum())), np.argwhere(mask)
    if len(pixels):
        cv2.circle(rough, pixels[rng.integers(len(pixels))][::-1].tolist(), radius, 0, -1)
    cv2.circle(rough, (int(rng.integers(width)), int(rng.integers(height))), radius, 1, -1)
    return (rough > 0) ^ (rng.random(mask.shape) < 0.0003)


def backdrop(camera):
    """A wall above a table, with a dark stripe between them."""
    picture = np.full((camera.height, camera.width, 3), (150, 170, 190), np.uint8)
    picture[camera.height // 2 :] = (170, 130, 80)
    picture[camera.height // 2 - 6 : camera.height // 2 + 6] = (40, 40, 40)
    return picture


def recorded_camera(rig, joints, camera, rng=None):
    """A red robot before the backdrop. With `rng`, its masks are rough."""
    masks = true_masks(rig, joints, camera)
    images = [np.where(mask[..., None], np.uint8([220, 20, 20]), backdrop(camera)) for mask in masks]
    if rng is not None:
        fat = rng.uniform(-0.15, 0.15)
        masks = [roughened(mask, rng, fat) for mask in masks]
    return RecordedCamera(
        images=Stills(images), masks=Stills(masks), K=np.array(camera.K), distortion=camera.distortion
    )


def recording_of(joints, cameras):
    arms = {name: RecordedArm(joints=rows) for name, rows in joints.items()}
    return Recording(path=Path("recording.yaml"), arms=arms, cameras=cameras)


def fitted(rig, recording):
    """The camera "front" alone, without the time that a table and plates take."""
    return fit_fixed(rig, [recording], ["front"], hints=(), segmenter=False, say=lambda step: None)


def error_of(found, true):
    """Millimetres and degrees between two poses."""
    difference = np.linalg.inv(true) @ np.array(found)
    return 1000 * np.linalg.norm(difference[:3, 3]), np.degrees(np.linalg.norm(cv2.Rodrigues(difference[:3, :3])[0]))


def swept_joints(rig, rng, count=48):
    """By arm, a smooth motion about home."""
    times = np.linspace(0, 2 * np.pi, count)[:, None]
    joints = {}
    for arm in rig.arms:
        rates, phases = rng.uniform(0.6, 1.3, len(arm.joints)), rng.uniform(0, 2 * np.pi, len(arm.joints))
        joints[arm.name] = arm.home + 0.45 * np.sin(rates * times + phases)
    return joints


def bare_camera(rig, joints, camera, rng):
    """Pictures alone: links in greys, shaded by their slope, before a mottled room, with blur and noise."""
    size, pose, shapes = (camera.width, camera.height), np.array(camera.parent_from_camera), Shapes(rig.links, 0.0005)
    room = backdrop(camera) + cv2.resize(rng.normal(0, 18, (15, 20, 3)), size, interpolation=cv2.INTER_NEAREST)
    greys, images = rng.uniform(60, 240, len(rig.links)), []
    for frame in range(len(next(iter(joints.values())))):
        depth, links = shapes.draw(link_poses(rig, joints, frame), camera, pose)
        slopes = np.hypot(*np.gradient(depth.clip(0, 9))) * camera.K[0][0] / depth.clip(0, 9)
        robot = greys[links] * (0.6 + 0.4 / np.hypot(1, slopes))
        picture = cv2.GaussianBlur(np.where(links[..., None] >= 0, robot[..., None], room), (0, 0), 0.7)
        images.append((picture + rng.normal(0, 1.5, (*size[::-1], 1))).clip(0, 255).astype(np.uint8))
    return RecordedCamera(images=Stills(images))
