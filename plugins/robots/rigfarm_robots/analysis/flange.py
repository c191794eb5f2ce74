"""Where an arm ends, and where a gripper begins."""

from collections.abc import Iterable

import numpy as np

from rigfarm.model import Floats, Frame, Link, Pose, apply, invert, subtree, transform
from rigfarm_robots.analysis.clouds import body_triangles, scatter, triangles_of, unit
from rigfarm_robots.analysis.skeleton import Limb
from rigfarm_robots.description import Description, Kinematics

ON_AXIS = 0.002
NEAR_FACE = 0.02
SPIGOT = 0.012
"""Metres by which a part may reach into the flange that centres it."""
BOLT_CIRCLE = 0.035
"""Metres from the wrist's axis within which a gripper meets the flange."""
ALONG = np.cos(np.radians(35))


def flange_under(description: Description, limb: Limb, tool: Frame) -> Frame:
    """The face that the arm's own gripper is bolted to. Where the two share a link, the arm is given one of its own."""
    palm_from = Kinematics(description).seen_from(limb.palm)
    outwards = _towards_fingers(description, limb, tool, palm_from)
    body = description.body(limb.palm)
    shaped = [link for link in description.path_to(limb.carrier) if link.name in body and description.shapes(link.name)]
    # Where the palm is itself a jaw, its whole body collides as one.
    top = shaped[:2][-1] if shaped and len(limb.fingers) > 1 else description.links[limb.palm]
    gripper = {link.name for link in subtree(list(description.links.values()), top.name)}
    points = _surface(description, gripper.intersection(body), palm_from)
    # A plug or a bracket may reach back beside the wrist.
    bolted = np.linalg.norm(np.cross(points, outwards), axis=1) < BOLT_CIRCLE
    depth = _back(points[bolted] if bolted.any() else points, palm_from[top.name], outwards)
    face = _face(depth * outwards, outwards, palm_from[top.parent] if top.name != limb.palm else np.eye(4))
    if top.name != limb.palm:
        return Frame(link=top.parent, pose=face)
    flange = Link(name=description.unused("flange"), parent=top.parent, pose=top.pose, joint=top.joint)
    description.insert_above(top.name, flange)
    return Frame(link=flange.name, pose=face)


def gripper_face(description: Description, limb: Limb, tool: Frame) -> Frame:
    """The back of a gripper or a hand that has no arm, with z towards its fingers."""
    base_from = Kinematics(description).seen_from(description.base)
    outwards = _towards_fingers(description, limb, tool, base_from)
    points = _surface(description, description.body(description.base), base_from)
    origin = _back(points, np.eye(4), outwards) * outwards
    if len(points):
        heights = points @ outwards
        rear = points[heights < heights.min() + NEAR_FACE] - origin
        rear -= np.outer(rear @ outwards, outwards)
        # An origin that lies beside the back is no bolt circle's centre.
        low, high = rear.min(axis=0), rear.max(axis=0)
        origin += (low + high) / 2 if (low > ON_AXIS).any() or (high < -ON_AXIS).any() else 0
    return Frame(link=description.base, pose=_face(origin, outwards, np.eye(4)))


def _towards_fingers(description: Description, limb: Limb, tool: Frame, frame_from: dict[str, Floats]) -> Floats:
    """The wrist's axis, or one of the frame's, that runs about the way the fingers do."""
    way = (frame_from[tool.link] @ tool.pose.matrix)[:3, 2]
    if limb.dexterous:
        way = unit(np.sum([_pointing(description, finger, frame_from) for finger in limb.fingers], axis=0))
    wrist = [np.array(description.joints[limb.joints[-1]].axis)] if limb.joints else []
    return _snapped(way, (*wrist, *frame_from[limb.carrier][:3, :3].T))


def _pointing(description: Description, finger: tuple[str, ...], frame_from: dict[str, Floats]) -> Floats:
    """From a finger's first joint to the middle of its last link."""
    first, last = description.link_of(finger[0]), description.link_of(finger[-1])
    points = scatter(body_triangles(description, last, frame_from))
    return unit((points.mean(axis=0) if len(points) else frame_from[last][:3, 3]) - frame_from[first][:3, 3])


def _snapped(way: Floats, axes: Iterable[Floats]) -> Floats:
    axis = next((axis for axis in axes if abs(axis @ way) > ALONG), way)
    return axis * np.sign(axis @ way)


def _surface(description: Description, links: Iterable[str], frame_from: dict[str, Floats]) -> Floats:
    corners = [apply(frame_from[name], triangles_of(description.shapes(name))).reshape(-1, 3) for name in links]
    return np.concatenate(corners)


def _back(points: Floats, frame_from_link: Floats, outwards: Floats) -> float:
    """How far out a part begins: at its link's origin, unless its shapes begin well away from there."""
    origin = float(frame_from_link[:3, 3] @ outwards)
    back = float((points @ outwards).min()) if len(points) else origin
    return origin if -SPIGOT < back - origin < NEAR_FACE else back


def _face(origin: Floats, outwards: Floats, frame_from_link: Floats) -> Pose:
    """A face in a link's frame, with its x as near as can be to the link's."""
    z = outwards @ frame_from_link[:3, :3]
    y = unit(np.cross(z, (1, 0, 0) if abs(z[0]) < 0.9 else (0, 0, -1)))
    return Pose.of(transform(apply(invert(frame_from_link), origin), np.column_stack([np.cross(y, z), y, z])).round(9))


def flange_face(description: Description, limb: Limb) -> Frame:
    """The end of an arm without a gripper, with z pointing out: the file's own frame there, if it has one."""
    palm_from = Kinematics(description).seen_from(limb.palm)
    surface = body_triangles(description, limb.palm, palm_from)
    outwards = _outwards(description, limb, palm_from, surface)
    depth = float((surface @ outwards).max()) if len(surface) else 0.0

    def at_face(name: str) -> bool:
        origin = palm_from[name][:3, 3]
        return bool(np.linalg.norm(np.cross(origin, outwards)) < ON_AXIS and origin @ outwards > depth - NEAR_FACE)

    def fitness(name: str) -> tuple[bool, float]:
        return bool(palm_from[name][:3, 2] @ outwards > 0.999), -abs(float(palm_from[name][:3, 3] @ outwards) - depth)

    frames = [name for name in reversed(description.body(limb.palm)) if at_face(name)]
    link = max(frames, key=fitness, default=limb.palm)
    origin = palm_from[link][:3, 3] if frames else depth * outwards
    return Frame(link=link, pose=_face(origin, outwards, palm_from[link]))


def _outwards(description: Description, limb: Limb, palm_from: dict[str, Floats], surface: Floats) -> Floats:
    """Along the last joint's axis and away from the link before, unless the last link swings about that axis."""
    axis = np.array(description.joints[limb.joints[-1]].axis)
    frames = np.array([palm_from[name][:3, 3] for name in description.body(limb.palm)])
    own = scatter(surface).mean(axis=0) if len(surface) else frames.mean(axis=0)
    sideways = own - (own @ axis) * axis
    if np.linalg.norm(sideways) > max(0.03, 2 * abs(own @ axis)):
        return _snapped(unit(sideways), np.eye(3))
    parent = description.links[limb.palm].parent
    before = scatter(body_triangles(description, parent, palm_from))
    behind = before.mean(axis=0) if len(before) else palm_from[parent][:3, 3]
    return axis if (own - behind) @ axis >= 0 else -axis
