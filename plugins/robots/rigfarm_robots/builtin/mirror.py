"""A left hand from a right one. Every frame is reflected along its y axis, and every angle keeps its meaning."""

import numpy as np

from rigfarm.model import Collider, Hull, Link, Mesh, Pose, Robot, Surface, Visual, hand_tool, triangulate

FLIP = np.array([1.0, -1.0, 1.0])


def mirrored_hand(robot: Robot) -> Robot:
    """The mirror image, under the same names."""
    if robot.hand is None:
        raise ValueError(f"{robot.name} is not a hand")
    links = [_link(link) for link in robot.links]
    return robot.but(links=links, mount=robot.mount and _pose(robot.mount), tool=hand_tool(links, robot.hand))


def _link(link: Link) -> Link:
    joint, inertia = link.joint, link.inertia
    if joint:
        # A mirror reverses the sense of a turn, but not that of a slide.
        joint = joint.but(axis=(FLIP * joint.axis * (-1 if joint.kind == "revolute" else 1)).tolist())
    if inertia:
        tensor = np.outer(FLIP, FLIP) * inertia.tensor
        inertia = inertia.but(centre=(FLIP * inertia.centre).tolist(), tensor=tensor.tolist())
    return link.but(
        pose=_pose(link.pose),
        joint=joint,
        inertia=inertia,
        visuals=[_visual(visual) for visual in link.visuals],
        colliders=[_collider(collider) for collider in link.colliders],
    )


def _pose(pose: Pose) -> Pose:
    w, x, y, z = pose.wxyz
    return Pose(xyz=(FLIP * pose.xyz).tolist(), wxyz=(w, -x, y, -z))


def _visual(visual: Visual) -> Visual:
    mesh = triangulate(visual.geometry)
    normals = None if mesh.normals is None else FLIP * mesh.normals
    flipped = Mesh(vertices=FLIP * mesh.vertices, faces=mesh.faces[:, ::-1], normals=normals)
    return visual.but(geometry=Surface(mesh=flipped), pose=_pose(visual.pose))


def _collider(collider: Collider) -> Collider:
    shape = collider.geometry
    # The other convex shapes are their own mirror images.
    flipped = Hull(points=(FLIP * shape.points).tolist()) if isinstance(shape, Hull) else shape
    return collider.but(geometry=flipped, pose=_pose(collider.pose))
