"""A tree of links as URDF, the only way to give PyBullet more than 16 convex shapes on a link."""

import warnings
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.model import (
    Box,
    Capsule,
    Collider,
    Cylinder,
    Floats,
    Hull,
    Inertia,
    Joint,
    Link,
    Pose,
    Sphere,
    transform,
    triangulate,
)

SCALE = 10.0
"""Bullet's lengths in a metre. It pads every hull by 0.001 of its unit, which in metres would triple a cup's wall."""
_WEIGHTLESS = Inertia(mass=1e-7, tensor=(1e-13 * np.eye(3)).tolist())
"""To Bullet a mass of zero means that the link cannot move."""


@dataclass(frozen=True)
class Part:
    """One of Bullet's links. Those have one friction each, so a link with several is split into parts."""

    owner: str
    """The model's link. The first of its parts has its frame, its joint and its mass."""
    friction: float | None
    """None without colliders."""
    link_from_centre: Floats
    """The principal axes of inertia, which are the frame that Bullet reports."""


def write_urdf(links: Sequence[Link], path: Path) -> list[Part]:
    """Write a tree with its root at the origin, and its hulls beside it. Part i is the link named `str(i)`."""
    robot, parts, first = ET.Element("robot", name=path.stem), list[Part](), dict[str, int]()
    for link in links:
        first[link.name] = len(parts)
        frictions: list[float | None] = [*sorted({collider.friction for collider in link.colliders})]
        for friction in frictions or [None]:
            name, main = len(parts), len(parts) == first[link.name]
            element = _add(robot, "link", name=name)
            link_from_centre = _inertial(element, (main and link.inertia) or _WEIGHTLESS)
            for number, collider in enumerate(each for each in link.colliders if each.friction == friction):
                _collision(element, collider, path.with_name(f"{path.stem}-{name}-{number}.obj"))
            if not main:
                _joint(robot, first[link.name], name, Pose(), None)
            elif name:
                _joint(robot, first[link.parent], name, link.pose, link.joint)
            parts.append(Part(link.name, friction, link_from_centre))
    # Bullet breaks any line at 8,191 characters, in the middle of a name or a number if need be.
    ET.indent(robot)
    path.write_bytes(ET.tostring(robot))
    return parts


def unit_of(joint: Joint) -> float:
    """Bullet's position of a joint, for one radian or one metre."""
    return SCALE if joint.kind == "prismatic" else 1.0


def _add(parent: ET.Element, tag: str, **attributes: Any) -> ET.Element:
    texts = {key: " ".join(map(str, np.ravel(value).tolist())) for key, value in attributes.items()}
    return ET.SubElement(parent, tag, texts)


def _origin(parent: ET.Element, pose: Pose) -> None:
    if pose != Pose():
        # At a pitch of a quarter turn the angles are not unique, but they are right.
        with warnings.catch_warnings(action="ignore"):
            rpy = Rotation.from_quat(pose.wxyz, scalar_first=True).as_euler("xyz")
        _add(parent, "origin", xyz=np.multiply(pose.xyz, SCALE), rpy=rpy)


def _inertial(link: ET.Element, inertia: Inertia) -> Floats:
    moments, axes = np.linalg.eigh(inertia.tensor)
    if moments[0] + moments[1] < moments[2]:
        # No body has such moments, and Bullet would answer with none at all.
        moments[:] = moments.mean()
    link_from_centre = transform(inertia.centre, axes * np.sign(np.linalg.det(axes)))
    element = _add(link, "inertial")
    _origin(element, Pose.of(link_from_centre))
    _add(element, "mass", value=inertia.mass)
    xx, yy, zz = moments * SCALE**2
    _add(element, "inertia", ixx=xx, iyy=yy, izz=zz, ixy=0, ixz=0, iyz=0)
    return link_from_centre


def _collision(link: ET.Element, collider: Collider, spare: Path) -> None:
    element = _add(link, "collision")
    _origin(element, collider.pose)
    geometry = _add(element, "geometry")
    match shape := collider.geometry:
        case Box():
            _add(geometry, "box", size=np.multiply(shape.size, SCALE))
        case Sphere():
            _add(geometry, "sphere", radius=shape.radius * SCALE)
        case Cylinder() | Capsule():
            _add(geometry, shape.kind, radius=shape.radius * SCALE, length=shape.length * SCALE)
        case Hull():
            spare.write_text(_obj(shape), encoding="ascii")
            _add(geometry, "mesh", filename=spare.name)


@lru_cache(maxsize=2048)
def _obj(hull: Hull) -> str:
    mesh = triangulate(hull)
    vertices = [f"v {x:.7f} {y:.7f} {z:.7f}\n" for x, y, z in (mesh.vertices * SCALE).tolist()]
    # Bullet keeps a point for each corner of each face and searches them all, so each vertex is named just once.
    corners = np.resize(np.arange(len(vertices)) + 1, (-(-len(vertices) // 3), 3))
    return "".join([*vertices, *(f"f {a} {b} {c}\n" for a, b, c in corners.tolist())])


def _joint(robot: ET.Element, parent: int, child: int, pose: Pose, joint: Joint | None) -> None:
    element = _add(robot, "joint", name=child, type=joint.kind if joint else "fixed")
    _add(element, "parent", link=parent)
    _add(element, "child", link=child)
    _origin(element, pose)
    if joint:
        _add(element, "axis", xyz=np.divide(joint.axis, np.linalg.norm(joint.axis)))
        lower, upper = joint.lower * unit_of(joint), joint.upper * unit_of(joint)
        _add(element, "limit", lower=lower, upper=upper, effort=0, velocity=0)
