"""Small descriptions whose answers are known from their dimensions."""

import numpy as np
import trimesh

from rigfarm.model import forward_kinematics, invert
from rigfarm_robots.formats import Mjcf, Urdf

LIMIT = '<limit lower="{}" upper="{}" effort="{}" velocity="2"/>'


def box(size, xyz="0 0 0", tag="visual"):
    return f'<{tag}><origin xyz="{xyz}"/><geometry><box size="{size}"/></geometry></{tag}>'


def mesh(filename, more=""):
    return f'<visual><geometry><mesh filename="{filename}" {more}/></geometry></visual>'


def link(name, shapes="", mass=0.2):
    inertia = f'<inertia ixx="{mass * 2e-4}" iyy="{mass * 2e-4}" izz="{mass * 2e-4}" ixy="0" ixz="0" iyz="0"/>'
    return f'<link name="{name}"><inertial><mass value="{mass}"/>{inertia}</inertial>{shapes}</link>'


def joint(name, parent, child, xyz="0 0 0", axis="0 0 1", kind="revolute", limits=(-2, 2, 9), rpy="0 0 0", more=""):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>{LIMIT.format(*limits)}{more}</joint>'
    )


def arm(prefix="", base="base", length=0.15):
    """Four joints up the z axis. The last link, l4, ends 0.04 above its origin."""
    parts, parent = [], base
    for index, axis in enumerate(["0 0 1", "0 1 0", "0 1 0", "0 0 1"], start=1):
        name, size = f"{prefix}l{index}", 0.04 if index == 4 else length - 0.02
        parts.append(link(name, box(f"0.04 0.04 {size}", f"0 0 {size / 2}")))
        parts.append(joint(f"{prefix}j{index}", parent, name, f"0 0 {length}", axis, limits=(-2, 2, 12 - index)))
        parent = name
    return "".join(parts)


def sliders(stroke=0.04, signs=(1, 1), rpy="0 0 0", mimic=False, xyz="0 0 0.04"):
    """A hand on l4. Its fingers meet at zero on its y = 0, and end at its z = 0.08."""
    parts = [link("hand", box("0.03 0.1 0.02", "0 0 0.01")), joint("mount", "l4", "hand", xyz, kind="fixed", rpy=rpy)]
    for name, side, sign in zip("ab", (1, -1), signs, strict=True):
        follows = f'<mimic joint="slide_a" multiplier="{signs[0] * sign}"/>' if mimic and name == "b" else ""
        limits = (*sorted((0, sign * stroke)), 20)
        parts.append(link(name, box("0.02 0.01 0.06", f"0 {side * 0.005} 0.03"), mass=0.03))
        axis = f"0 {side * sign} 0"
        parts.append(joint(f"slide_{name}", "hand", name, "0 0 0.02", axis, "prismatic", limits, more=follows))
    return "".join(parts)


def urdf(*parts, base=None):
    return f'<robot name="toy">{link("base", base or box("0.1 0.1 0.1", "0 0 0.05"))}{"".join(parts)}</robot>'


def read(folder, text, name="toy.urdf"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return next(reader for reader in (Urdf(), Mjcf()) if reader.reads(path)).read(path)


def write_cube(path, edge=0.1):
    path.parent.mkdir(parents=True, exist_ok=True)
    trimesh.creation.box(np.full(3, edge)).export(path)


def link_named(robot, name):
    return next(each for each in robot.links if each.name == name)


def tool_from_links(robot, width):
    world_from = forward_kinematics(robot.links, {robot.gripper.joint: robot.gripper.position(width)})
    tool_from_world = invert(world_from[robot.tool.link] @ robot.tool.pose.matrix)
    return {name: tool_from_world @ matrix for name, matrix in world_from.items()}


def noted(robot, *words):
    return any(all(word in note for word in words) for note in robot.notes)
