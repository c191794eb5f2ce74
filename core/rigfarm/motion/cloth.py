"""Where and how two jaws pinch a cloth that lies on the table.

The jaws come down astride an edge. The inner one presses on the cloth, and the outer one pushes a ridge up against it.
"""

from dataclasses import dataclass

import numpy as np

from rigfarm.model import Arm, Cloth, Floats, Gripper, apply, rotation_about, transform, vertices_of
from rigfarm.motion.paths import UP
from rigfarm.motion.stage import Stage

SPAN = 0.054
"""Metres between the jaws as they come down."""
OUTSIDE = 0.009
"""Metres from the edge to the outer jaw's face."""
CLEARANCE = 0.0012
"""Metres between the table and the outer fingertip, which must not touch it."""
PRESSED = 0.72
"""The share of its thickness to which the inner fingertip presses the cloth."""
TILTED = 0.025
"""Metres between the jaws below which the tool tilts no further."""
BAND = 0.03
"""Metres either side of a pinch within which the cloth is looked at."""
TIP = 0.0005
"""Metres above a finger's lowest point that count as its tip."""


@dataclass(frozen=True)
class Edge:
    """One side of a cloth as it lies, folded or not."""

    cloth: Cloth
    vertices: Floats
    inward: Floats
    """The level direction from this side to the opposite one."""

    @property
    def along(self) -> Floats:
        """The level direction in which it runs."""
        return np.array([-self.inward[1], self.inward[0], 0.0])

    @property
    def ends(self) -> tuple[float, float]:
        """Where it begins and ends, in that direction."""
        places = self.vertices @ self.along
        return float(places.min()), float(places.max())

    @property
    def depth(self) -> float:
        """Metres to the opposite side."""
        return float(np.ptp(self.vertices @ self.inward))

    @property
    def stack(self) -> float:
        """Metres that its layers are thick together."""
        layers = self.cloth.areas.sum() / (self.depth * np.ptp(self.ends))
        return float(2 ** max(round(np.log2(layers)), 0) * self.cloth.thickness)

    @property
    def open_side(self) -> float:
        """Of a folded cloth, 1 or -1: which way along it the loose corners are, away from the crease. Otherwise 0."""
        if self.stack < 1.5 * self.cloth.thickness:
            return 0.0
        rest = self.cloth.mesh.vertices[:, :2]
        corners = ((rest == rest.min(axis=0)) | (rest == rest.max(axis=0))).all(axis=1)
        return float(np.sign(self.vertices[corners].mean(axis=0) @ self.along - np.mean(self.ends)))

    def crossing(self, place: float) -> tuple[Floats, Floats]:
        """At a place along it: where its innermost layer begins, and where the opposite side is. Both are at z = 0."""
        depths, aside = self.vertices @ self.inward, np.abs(self.vertices @ self.along - place)
        near = aside <= max(BAND, aside.min())
        rest = self.cloth.mesh.vertices[:, :2]
        rim = ((rest == rest.min(axis=0)) | (rest == rest.max(axis=0))) & near[:, None]
        # Of the two pairs of hems, the one that runs along this side is the one that begins farthest out.
        first = depths[near].min()
        hems = [depths[hem & (depths < first + BAND)] for hem in rim.T]
        start = min((hem.max() for hem in hems if len(hem)), default=first)
        return start * self.inward + place * self.along, depths[near].max() * self.inward + place * self.along


def edges_of(cloth: Cloth, vertices: Floats) -> list[Edge]:
    """The four sides. Folds mirror the threads but leave them square, so their directions give the sides'."""
    pairs = np.concatenate([cloth.mesh.faces[:, :2], cloth.mesh.faces[:, 1:]]).T
    threads = (np.subtract(*cloth.mesh.vertices[pairs])[:, :2] == 0).any(axis=1)
    x, y, _ = np.subtract(*vertices[pairs])[threads].T
    angles = np.angle(((x + 1j * y) ** 4).sum()) / 4 + np.arange(4) * np.pi / 2
    return [Edge(cloth, vertices, np.array([np.cos(angle), np.sin(angle), 0.0])) for angle in angles]


def why_no_pinch(arm: Arm) -> str | None:
    """What keeps an arm from pinching any cloth."""
    if not arm.gripper:
        return f'arm "{arm.name}" has {"a hand" if arm.hand else "no gripper"}, and only two jaws can pinch cloth'
    if arm.gripper.max_width < SPAN:
        widths = f"{arm.gripper.max_width * 1000:.0f} mm, and it takes {SPAN * 1000:.0f}"
        return f'the gripper of arm "{arm.name}" opens to {widths} to gather cloth'
    return None


def upright(closing: Floats) -> Floats:
    """The tool's rotation when it points down and its jaws close along a level direction."""
    return np.column_stack([np.cross(closing, -UP), closing, -UP])


def leaning(towards: Floats, angle: float) -> Floats:
    """The rotation that swings the tip of an upright tool in a direction."""
    axis = np.cross(towards, UP)
    return rotation_about(axis / np.linalg.norm(axis), angle)


def tips_at(stage: Stage, arm: str, point: Floats, rotation: Floats, width: float) -> Floats:
    """`world_from_tool` that puts the lowest of the fingertips level with a point, and the gap between them over it."""
    gripper, trial, links = stage.arms[arm].arm.gripper, stage.copy(), stage.model.links
    assert gripper
    trial.put_hand(arm, transform(rotation=rotation), np.array([width]))
    tips = []
    for jaw in gripper.jaws:
        pads = [link for link in links if link.name in jaw and link.colliders]
        points = np.vstack([apply(trial.pose_of(pad.name), vertices_of(pad.colliders)) for pad in pads])
        tips.append(points[points[:, 2] < points[:, 2].min() + TIP])
    middle = np.mean([(tip.min(axis=0) + tip.max(axis=0)) / 2 for tip in tips], axis=0)
    middle[2] = min(tip[:, 2].min() for tip in tips)
    return transform(point - middle, rotation)


def shut_width(gripper: Gripper, edge: Edge) -> float:
    """Metres between the jaws that hold a ridge, which is twice as thick as the cloth, without crushing it."""
    return gripper.travel[0].width + 1.75 * edge.stack - 0.25 * edge.cloth.thickness


def pinch_poses(stage: Stage, arm: str, edge: Edge, place: float, rotation: Floats) -> tuple[Floats, Floats]:
    """`world_from_tool` as the jaws have come down, and when they have closed. `rotation` has them level."""
    gripper = stage.arms[arm].arm.gripper
    assert gripper
    outer = edge.crossing(place)[0] - OUTSIDE * edge.inward + stage.model.rig.table.height * UP

    def pose(width: float) -> Floats:
        # The outer fingertip is the lower, so that it meets every layer.
        tilted = leaning(edge.inward, (PRESSED * edge.stack - CLEARANCE) / max(width, TILTED)) @ rotation
        return tips_at(stage, arm, outer + (SPAN - width / 2) * edge.inward + CLEARANCE * UP, tilted, width)

    return pose(SPAN), pose(shut_width(gripper, edge))
