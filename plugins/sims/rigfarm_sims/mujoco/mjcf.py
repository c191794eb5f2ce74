"""An episode's physics as MJCF. The simulator and the export share it, so plain MuJoCo repeats an episode."""

import xml.etree.ElementTree as ET
from typing import Any

import numpy as np

from rigfarm.model import (
    WORLD,
    Box,
    Capsule,
    Cylinder,
    EpisodeModel,
    Floats,
    Geometry,
    Hull,
    Joint,
    Link,
    Sphere,
    Surface,
    ignored_pairs,
    joint_position,
    joints_of,
)
from rigfarm_sims.mujoco.cloth import add_cloths
from rigfarm_sims.mujoco.elements import add, placed
from rigfarm_sims.mujoco.magnets import add_magnets
from rigfarm_sims.mujoco.softness import soft_contact

COLLIDER_GROUP = 3
# With MuJoCo's default softness a dropped paper cup passes through another, and a pinched object creeps.
OPTIONS = {"integrator": "implicitfast", "cone": "elliptic", "impratio": 10}
STIFF = {"solref": (0.004, 1), "solimp": (0.95, 0.99, 0.001)}
# With MuJoCo's default friction in joints, a button sinks a centimetre a second under its own weight.
DRY = {"solreffriction": "0.004 1", "solimpfriction": "0.9999 0.9999 0.001"}
TWIST_FRICTION = 0.004
"""Metres. It stands in for the patch that a real pad presses flat, where two rigid shapes meet in a point."""


class Geoms:
    """Gives the attributes of geoms, and adds each mesh that they need once."""

    def __init__(self, root: ET.Element, prefix: str) -> None:
        self._assets, self._prefix = add(root, "asset"), prefix
        self._names: dict[Hull | Surface, str] = {}

    def of(self, geometry: Geometry) -> dict[str, Any]:
        """The type, and the size or the mesh."""
        match geometry:
            case Box(size=size):
                return {"type": "box", "size": np.divide(size, 2)}
            case Sphere(radius=radius):
                return {"type": "sphere", "size": radius}
            case Cylinder() | Capsule():
                return {"type": geometry.kind, "size": (geometry.radius, geometry.length / 2)}
        if geometry not in self._names:
            name = self._names[geometry] = f"{self._prefix}{len(self._names)}"
            if isinstance(geometry, Hull):
                add(self._assets, "mesh", name=name, vertex=geometry.points, inertia="shell")
            else:
                vertices, faces = geometry.mesh.vertices.astype(float).round(6), geometry.mesh.faces
                # MuJoCo wants four vertices, also of a mesh that is one triangle.
                vertices = np.resize(vertices, (max(len(vertices), 4), 3))
                add(self._assets, "mesh", name=name, vertex=vertices, face=faces, inertia="shell")
        return {"type": "mesh", "mesh": self._names[geometry]}


def physics_xml(model: EpisodeModel, resting: Floats | None = None) -> ET.Element:
    """Bodies, joints, colliders and motors, and the keyframe `start` with `resting` for its controls."""
    root = ET.Element("mujoco", model=model.rig.name)
    add(root, "compiler", angle="radian", inertiafromgeom="false", balanceinertia="true")
    add(root, "option", timestep=model.timestep, **OPTIONS)
    defaults = add(root, "default")
    add(defaults, "geom", **STIFF)
    add(defaults, "equality", **STIFF)
    add(defaults, "joint", solreflimit=STIFF["solref"], solimplimit=STIFF["solimp"])
    geoms = Geoms(root, "collider")
    bodies = {WORLD: add(root, "worldbody")}
    free = {item.name for item in model.objects if item.free}
    pads = {link for arm in model.rig.arms for jaw in arm.jaws for link in jaw}
    cloths = {item.name for item in model.objects if item.cloth}
    for link in (link for link in model.links if link.name not in cloths):
        bodies[link.name] = _body(bodies[link.parent], link, geoms, free=link.name in free, pad=link.name in pads)
    contact = add(root, "contact")
    for first, second in ignored_pairs(model):
        add(contact, "exclude", body1=first, body2=second)
    loose = joints_of(link for item in model.objects for link in item.links)
    for joint in root.iterfind(".//body/joint"):
        joint.attrib.update(DRY if joint.attrib["name"] in loose else {})
    add_magnets(root, model)
    add_cloths(root, model)
    _drive(root, list(joints_of(model.links).values()))
    controls = {} if resting is None else {"ctrl": resting}
    add(add(root, "keyframe"), "key", name="start", qpos=_start(bodies[WORLD], model), **controls)
    return root


def _body(parent: ET.Element, link: Link, geoms: Geoms, *, free: bool, pad: bool) -> ET.Element:
    body = add(parent, "body", name=link.name, **placed(link.pose))
    if link.inertia:
        moments = np.array(link.inertia.tensor)[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
        add(body, "inertial", pos=link.inertia.centre, mass=link.inertia.mass, fullinertia=moments)
    if free:
        add(body, "freejoint")
    if joint := link.joint:
        add(
            body,
            "joint",
            name=joint.name,
            type="hinge" if joint.kind == "revolute" else "slide",
            axis=joint.axis,
            range=(joint.lower, joint.upper),
            damping=joint.damping,
            frictionloss=joint.friction,
            armature=joint.armature,
        )
    for collider in link.colliders:
        contact = {"friction": (collider.friction, TWIST_FRICTION), "condim": 4 if pad else 3}
        contact |= soft_contact(collider, link)
        add(body, "geom", **geoms.of(collider.geometry), **placed(collider.pose), **contact, group=COLLIDER_GROUP)
    return body


def _drive(root: ET.Element, joints: list[Joint]) -> None:
    equalities, motors = add(root, "equality"), add(root, "actuator")
    for joint in joints:
        if mimic := joint.mimic:
            law = (mimic.offset, mimic.multiplier, 0, 0, 0)
            add(equalities, "joint", joint1=joint.name, joint2=mimic.leader, polycoef=law)
        if servo := joint.servo:
            gains = {"kp": servo.stiffness, "kv": servo.damping, "forcerange": (-joint.effort, joint.effort)}
            add(motors, "position", name=joint.name, joint=joint.name, **gains)


def _start(world: ET.Element, model: EpisodeModel) -> list[float]:
    """`qpos`, whose order is that of the document and not of the model's links."""
    links, home = {link.name: link for link in model.links}, model.rig.home()
    qpos: list[float] = []
    for body in world.iter("body"):
        link = links.get(body.attrib["name"])
        if link is None:
            qpos += [0.0] * len(body.findall("joint"))
            continue
        if body.find("freejoint") is not None:
            qpos += [*link.pose.xyz, *link.pose.wxyz]
        if link.joint:
            qpos.append(joint_position(link.joint, home))
    return qpos
