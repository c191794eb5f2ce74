"""Where an arm ends."""

import numpy as np

from rigfarm.model import Floats, Frame, Pose, invert, transform
from rigfarm_robots.analysis.clouds import body_triangles, scatter, unit
from rigfarm_robots.analysis.skeleton import Limb
from rigfarm_robots.description import Description, Kinematics

ON_AXIS = 0.002
NEAR_FACE = 0.02


def flange_under(description: Description, limb: Limb, carrier: str) -> str:
    """The link that the gripper's first part is fixed to. Where arm and gripper share a link, that one."""
    if not limb.joints:
        return description.base
    path = [link for link in description.path_to(carrier) if link.name in description.body(limb.palm)]
    return next((link.parent for link in path[1:] if description.shapes(link.name)), limb.palm)


def flange_face(description: Description, limb: Limb) -> Frame:
    """The end of an arm without a gripper, with z pointing out: the file's own frame there, if it has one."""
    base_from = Kinematics(description)({})
    palm_from = {name: invert(base_from[limb.palm]) @ matrix for name, matrix in base_from.items()}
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
    z = outwards @ palm_from[link][:3, :3]
    y = unit(np.cross(z, (1, 0, 0) if abs(z[0]) < 0.9 else (0, 0, -1)))
    pose = transform((0, 0, 0) if frames else depth * outwards, np.column_stack([np.cross(y, z), y, z]))
    description.note(f"No gripper was found, so the arm cannot grasp. Its tool frame is on the face of {link}.")
    return Frame(link=link, pose=Pose.of(pose))


def _outwards(description: Description, limb: Limb, palm_from: dict[str, Floats], surface: Floats) -> Floats:
    """Along the last joint's axis and away from the link before, unless the last link swings about that axis."""
    axis = np.array(description.joints[limb.joints[-1]].axis)
    frames = np.array([palm_from[name][:3, 3] for name in description.body(limb.palm)])
    own = scatter(surface).mean(axis=0) if len(surface) else frames.mean(axis=0)
    sideways = own - (own @ axis) * axis
    if np.linalg.norm(sideways) > max(0.03, 2 * abs(own @ axis)):
        return unit(sideways)
    parent = description.links[limb.palm].parent
    before = scatter(body_triangles(description, parent, palm_from))
    behind = before.mean(axis=0) if len(before) else palm_from[parent][:3, 3]
    return axis if (own - behind) @ axis >= 0 else -axis
