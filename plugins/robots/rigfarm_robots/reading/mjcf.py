"""MJCF."""

from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import (
    WORLD,
    Box,
    Capsule,
    Cylinder,
    Floats,
    Geometry,
    Inertia,
    Joint,
    Link,
    Material,
    Mesh,
    Pose,
    Sphere,
    Surface,
    Visual,
    invert,
    matrices,
    transform,
    triangulate,
)
from rigfarm_robots.description import UNLIMITED, UNRATED, Description, Pin, Tie
from rigfarm_robots.reading.files import Files
from rigfarm_robots.reading.mesh_file import Part, moved
from rigfarm_robots.reading.mjcf_compiler import Compiled, compile_mjcf, values_in

GEOM, JOINT, EQUALITY, DRIVE = mujoco.mjtGeom, mujoco.mjtJoint, mujoco.mjtEq, mujoco.mjtTrn
FIRST_HIDDEN_GROUP = 3
FURNITURE_JOINTS = 3
WORLD_LINK = "world_link"


def read_mjcf(root: Element, files: Files, name: str) -> Description:
    """What a `<mujoco>` element says of the bodies that have motors or hinges. The scene round them is left out."""
    description = Description(name=name)
    reader = _Reader(compile_mjcf(root, files, description), description)
    reader.read_bodies()
    reader.read_equalities()
    reader.read_motors()
    reader.read_home()
    description.keep(description.links)
    return description


def _placed(position: Floats, quaternion: Floats) -> Floats:
    return matrices([*position, *quaternion])


class _Reader:
    def __init__(self, compiled: Compiled, description: Description) -> None:
        self.compiled, self.description = compiled, description
        self.model = model = compiled.model
        self.bodies = [WORLD_LINK] + [model.body(i).name or f"body{i}" for i in range(1, model.nbody)]
        self.joints = [model.joint(i).name or f"joint{i}" for i in range(model.njnt)]

    def read_bodies(self) -> None:
        model, description = self.model, self.description
        jointed = Counter(model.body_rootid[model.jnt_bodyid[model.jnt_type != int(JOINT.mjJNT_FREE)]].tolist())
        most = max(jointed.values(), default=0)
        # Beside an arm, what has only a joint or two is furniture.
        roots = {root for root, count in jointed.items() if count > FURNITURE_JOINTS or most <= FURNITURE_JOINTS}
        ours = [body for body in range(1, model.nbody) if model.body_rootid[body] in roots]
        description.links[WORLD_LINK] = Link(name=WORLD_LINK, parent=WORLD)
        # Converted URDFs leave the base's shapes in the world, and start with a body that turns.
        if any(
            model.body_jntnum[root] and model.jnt_type[model.body_jntadr[root]] != JOINT.mjJNT_FREE for root in roots
        ):
            self._shapes(0)
        for body in ours:
            self._body(body)
            self._shapes(body)
        others = [self.bodies[i] for i in range(1, model.nbody) if model.body_rootid[i] == i and i not in roots]
        description.note("Bodies that are no part of the robot were left out: {}.", others)
        for site in range(model.nsite):
            name, body = model.site(site).name, model.site_bodyid[site]
            if name and body in ours and name not in description.links and name != WORLD:
                pose = Pose.of(_placed(model.site_pos[site], model.site_quat[site]))
                description.links[name] = Link(name=name, parent=self.bodies[body], pose=pose)
        for signature in model.exclude_signature:
            description.excluded.append((self.bodies[signature >> 16], self.bodies[signature & 0xFFFF]))

    def _body(self, body: int) -> None:
        """Add a body. A joint that is off its origin, or is not its last, gets a link of its own above it."""
        model, links = self.model, self.description.links
        name, parent = self.bodies[body], self.bodies[model.body_parentid[body]]
        parent_from_body, joint = _placed(model.body_pos[body], model.body_quat[body]), None
        indices = [index for index in range(model.njnt) if model.jnt_bodyid[index] == body]
        for index in indices:
            if (joint := self._joint(index)) is None:
                continue
            body_from_joint = transform(model.jnt_pos[index] if joint.kind == "revolute" else (0, 0, 0))
            parent_from_body = parent_from_body @ body_from_joint @ joint.motion(-self._reference(index))
            if index != indices[-1] or body_from_joint[:3, 3].any():
                carrier = f"{name}.{joint.name}"
                links[carrier] = Link(name=carrier, parent=parent, pose=Pose.of(parent_from_body), joint=joint)
                parent, parent_from_body, joint = carrier, invert(body_from_joint), None
        links[name] = Link(
            name=name, parent=parent, pose=Pose.of(parent_from_body), joint=joint, inertia=self._inertia(body)
        )

    def _reference(self, joint: int) -> float:
        return float(self.model.qpos0[self.model.jnt_qposadr[joint]])

    def _joint(self, index: int) -> Joint | None:
        model, name = self.model, self.joints[index]
        if model.jnt_type[index] == JOINT.mjJNT_FREE:
            self.description.note(f"The free joint {name} is held fixed.")
            return None
        if model.jnt_type[index] == JOINT.mjJNT_BALL:
            raise InputError(f'joint "{name}": ball joints are not read. Types: hinge, slide.')
        freedom = model.jnt_dofadr[index]
        lower, upper = model.jnt_range[index] if model.jnt_limited[index] else (-UNLIMITED, UNLIMITED)
        if stiffness := float(np.ravel(model.jnt_stiffness[index])[0]):
            self.description.springs[name] = stiffness, float(model.qpos_spring[model.jnt_qposadr[index]])
        return Joint(
            name=name,
            kind="prismatic" if model.jnt_type[index] == JOINT.mjJNT_SLIDE else "revolute",
            axis=model.jnt_axis[index].tolist(),
            lower=lower,
            upper=upper,
            effort=np.abs(model.jnt_actfrcrange[index]).max() if model.jnt_actfrclimited[index] else UNRATED,
            speed=UNRATED,
            damping=model.dof_damping[freedom],
            friction=model.dof_frictionloss[freedom],
            armature=model.dof_armature[freedom],
        )

    def _inertia(self, body: int) -> Inertia | None:
        model = self.model
        if model.body_mass[body] <= 1e-9:
            return None
        rotation = _placed(model.body_ipos[body], model.body_iquat[body])[:3, :3]
        tensor = rotation * model.body_inertia[body] @ rotation.T
        return Inertia(mass=model.body_mass[body], centre=model.body_ipos[body].tolist(), tensor=tensor.tolist())

    def _shapes(self, body: int) -> None:
        model, visuals, solids = self.model, [], []
        for geom in np.flatnonzero(model.geom_bodyid == body).tolist():
            if (body == 0 and model.geom_type[geom] != GEOM.mjGEOM_MESH) or not (shape := self._shape(geom)):
                continue
            if model.geom_contype[geom] or model.geom_conaffinity[geom]:
                solids.append(shape)
            if model.geom_group[geom] < FIRST_HIDDEN_GROUP and self._rgba(geom)[3] > 0:
                visuals.append(shape)
        # Where some shapes are there only to be seen, those that collide are not meant to be.
        only_seen = [shape for shape in visuals if not any(shape is solid for solid in solids)]
        hides = any(isinstance(shape.geometry, Surface) for shape in only_seen) and len(only_seen) >= len(solids)
        self.description.amend(self.bodies[body], visuals=only_seen if hides else visuals)
        self.description.solids[self.bodies[body]] = solids

    def _rgba(self, geom: int) -> Floats:
        model = self.model
        inherits = model.geom_matid[geom] >= 0 and np.array_equal(model.geom_rgba[geom], (0.5, 0.5, 0.5, 1))
        return model.mat_rgba[model.geom_matid[geom]] if inherits else model.geom_rgba[geom]

    def _shape(self, geom: int) -> Visual | None:
        model = self.model
        body_from_geom = _placed(model.geom_pos[geom], model.geom_quat[geom])
        material = Material(color=np.clip(self._rgba(geom)[:3], 0, 1).astype(float).round(4).tolist())
        if model.geom_type[geom] != GEOM.mjGEOM_MESH:
            geometry = _primitive(model.geom_type[geom], model.geom_size[geom])
            return Visual(geometry=geometry, pose=Pose.of(body_from_geom), material=material) if geometry else None
        index = model.geom_dataid[geom]
        if mesh := self.compiled.meshes.get(model.mesh(index).name):
            # MuJoCo moves each mesh to its centre of mass, and the geom with it.
            body_from_geom = body_from_geom @ invert(_placed(model.mesh_pos[index], model.mesh_quat[index]))
        if model.geom_matid[geom] >= 0:
            material = material.but(texture=self.compiled.textures.get(model.material(model.geom_matid[geom]).name))
        return Part(mesh or _written_out(model, index), None).visual(Pose.of(body_from_geom), material)

    def read_equalities(self) -> None:
        model, description = self.model, self.description
        for index in np.flatnonzero(model.eq_active0):
            kind, data = model.eq_type[index], model.eq_data[index]
            first, second = model.eq_obj1id[index], model.eq_obj2id[index]
            if kind == EQUALITY.mjEQ_CONNECT and model.eq_objtype[index] == mujoco.mjtObj.mjOBJ_SITE:
                links = self.bodies[model.site_bodyid[first]], self.bodies[model.site_bodyid[second]]
                description.pins.append(Pin(links, (model.site_pos[first].copy(), model.site_pos[second].copy())))
            elif kind == EQUALITY.mjEQ_CONNECT:
                points = data[:3].copy(), data[3:6].copy()
                description.pins.append(Pin((self.bodies[first], self.bodies[second]), points))
            elif kind == EQUALITY.mjEQ_JOINT and second >= 0:
                self._tie(first, second, data[:5])
            elif kind == EQUALITY.mjEQ_TENDON and second < 0 and len(pulled := self._tendon(first)) == 2:
                (leader, a), (follower, b) = pulled.items()
                self._tie(follower, leader, np.array([data[0] / b, -a / b]))
            else:
                description.note(f"Equality constraint {model.equality(index).name or index} was left out.")

    def _tie(self, follower: int, leader: int, coefficients: Floats) -> None:
        """MuJoCo measures both joints from their reference positions."""
        shifted = np.polynomial.Polynomial(coefficients)(np.polynomial.Polynomial([-self._reference(leader), 1]))
        polynomial = (shifted + self._reference(follower)).trim()
        self.description.ties.append(
            Tie(self.joints[follower], self.joints[leader], tuple(polynomial.coef.astype(float).tolist()))
        )

    def _tendon(self, tendon: int) -> dict[int, float]:
        """The joints of a fixed tendon, with their coefficients."""
        model = self.model
        wraps = range(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
        fixed = [
            wrap for wrap in wraps if model.wrap_type[wrap] == mujoco.mjtWrap.mjWRAP_JOINT and model.wrap_prm[wrap]
        ]
        return {int(model.wrap_objid[wrap]): float(model.wrap_prm[wrap]) for wrap in fixed}

    def read_motors(self) -> None:
        model, description = self.model, self.description
        for motor in range(len(model.actuator_trntype)):
            kind, target = int(model.actuator_trntype[motor]), int(model.actuator_trnid[motor, 0])
            on_joint = kind in (DRIVE.mjTRN_JOINT, DRIVE.mjTRN_JOINTINPARENT)
            driven = {target: 1.0} if on_joint else self._tendon(target) if kind == DRIVE.mjTRN_TENDON else {}
            driven = {joint: share for joint, share in driven.items() if self.joints[joint] in description.joints}
            if not driven:
                continue
            leader, *others = driven
            name = self.joints[leader]
            description.motors.append(name)
            effort = _force(model, motor) * abs(model.actuator_gear[motor, 0]) * sum(map(abs, driven.values()))
            if 0 < effort < description.joints[name].effort:
                description.amend_joint(name, effort=effort)
            tied = {joint for tie in description.ties for joint in (tie.follower, tie.leader)}
            for other in (other for other in others if not {name, self.joints[other]} <= tied):
                self._tie(other, leader, np.array([0, np.sign(driven[other] / driven[leader])]))

    def read_home(self) -> None:
        keyframes, model = self.compiled.keyframes, self.model
        if not keyframes:
            return
        name = next((name for name in keyframes if "home" in name.lower()), next(iter(keyframes)))
        values = values_in(keyframes[name])
        if not np.isfinite(values).all():
            raise InputError(f'keyframe "{name}": qpos holds something other than numbers.')
        addresses = dict(zip(self.joints, model.jnt_qposadr, strict=True))
        self.description.home = {joint: values[at] for joint, at in addresses.items() if at < len(values)}
        if name.lower() != "home":
            self.description.note(f'The keyframe "{name}" is taken for the home pose.')


def _force(model: Any, motor: int) -> float:
    """The most that a motor gives, or zero if nothing limits it."""
    if model.actuator_forcelimited[motor]:
        return float(np.abs(model.actuator_forcerange[motor]).max())
    direct = model.actuator_biastype[motor] == mujoco.mjtBias.mjBIAS_NONE and model.actuator_ctrllimited[motor]
    return float(np.abs(model.actuator_ctrlrange[motor] * model.actuator_gainprm[motor, 0]).max()) if direct else 0.0


def _primitive(kind: int, size: Floats) -> Geometry | None:
    if kind == GEOM.mjGEOM_BOX:
        return Box(size=(2 * size).tolist())
    if kind == GEOM.mjGEOM_SPHERE:
        return Sphere(radius=size[0])
    if kind == GEOM.mjGEOM_CYLINDER:
        return Cylinder(radius=size[0], length=2 * size[1])
    if kind == GEOM.mjGEOM_CAPSULE:
        return Capsule(radius=size[0], length=2 * size[1])
    if kind == GEOM.mjGEOM_ELLIPSOID:
        return Surface(mesh=moved(triangulate(Sphere(radius=1)), np.diag([*size, 1])))
    return None


def _written_out(model: Any, index: int) -> Mesh:
    """A mesh whose vertices stand in the XML itself."""
    vertices = model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]]
    faces = model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]]
    return Mesh(vertices=vertices.copy(), faces=faces.copy())
