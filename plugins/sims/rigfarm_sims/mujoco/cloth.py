"""Cloth as a flex: a body with three slides for each vertex, and an elastic shell between them."""

import xml.etree.ElementTree as ET

import numpy as np

from rigfarm.model import TABLE, Cloth, EpisodeModel, Item, Pose, apply
from rigfarm_sims.mujoco.elements import add, placed

# Only the discrete integrator takes a shell's stiffness implicitly.
OPTIONS = {"integrator": "discrete", "tolerance": "1e-5", "iterations": "30"}
# A contact is as stiff as what touches is heavy, and a vertex weighs a third of a gram. So it starts soft, as a pile
# does, which keeps it from chattering, and is a hundred times as stiff 1.5 mm in. It is overdamped, so that
# a falling layer stops on the one below and does not sink into it.
PILE = {"solref": "0.005 2.5", "solimp": "0.96 0.9997 0.0015"}
STRETCH, SHEAR = 60.0, 4.0
"""Newtons for each metre of width. Woven cloth shears easily; a sheet that does not kinks like paper."""
DAMPING = 0.01
"""Seconds."""
GRAVITY = 9.81
RIGID, CLOTH = 1, 2
"""Bits of `contype` and `conaffinity`."""


def add_cloths(root: ET.Element, model: EpisodeModel) -> None:
    """Add to a document whose rigid bodies are complete. One without cloth is left as it is."""
    cloths = [(item, item.cloth) for item in model.objects if item.cloth]
    if not cloths:
        return
    world = next(root.iter("worldbody"))
    next(root.iter("option")).attrib.update(OPTIONS)
    table = next(body for body in world.iter("body") if body.get("name") == TABLE)
    top = next(table.iter("geom"))
    # A plane meets each vertex once, where a box meets every triangle several times.
    plane = {"type": "plane", "size": (*np.divide(model.rig.table.size, 2), 1), "contype": 0, "conaffinity": 0}
    add(table, "geom", **plane, friction=top.attrib["friction"], group=top.attrib["group"])
    for geom in world.iter("geom"):
        # With the higher priority a geom's friction holds against cloth, also where it is the smaller.
        geom.set("priority", str(int(geom.get("priority", "0")) + 1))
        geom.attrib = PILE | geom.attrib
        if geom is not top:
            geom.set("conaffinity", str(int(geom.get("conaffinity", RIGID)) | CLOTH))
    deformable = add(root, "deformable")
    for item, cloth in cloths:
        _add_flex(deformable, item.name, cloth, _add_vertices(world, item, cloth))


def _add_vertices(world: ET.Element, item: Item, cloth: Cloth) -> list[str]:
    pose, areas = item.links[0].pose, cloth.areas
    points, masses = apply(pose.matrix, cloth.mesh.vertices), cloth.mass * areas / areas.sum()
    # MuJoCo splits the list of a flex's bodies at spaces, and no object's name has a colon.
    names = [f"{item.name.replace(' ', ':')}/vertex{index}" for index in range(len(points))]
    bodies = [add(world, "body", name=name, pos=point) for name, point in zip(names, points, strict=True)]
    for body, mass in zip(bodies, masses, strict=True):
        add(body, "inertial", pos=(0, 0, 0), mass=mass, diaginertia=np.full(3, mass * cloth.thickness**2))
        for axis in np.eye(3):
            add(body, "joint", type="slide", axis=axis)
    offset = Pose(xyz=(pose.xyz - points[cloth.middle]).tolist(), wxyz=pose.wxyz)
    add(bodies[cloth.middle], "body", name=item.name, **placed(offset))
    return names


def _add_flex(deformable: ET.Element, name: str, cloth: Cloth, bodies: list[str]) -> None:
    shape = {"body": " ".join(bodies), "element": cloth.mesh.faces, "radius": cloth.thickness / 2}
    # The threads run along the texture coordinates.
    flex = add(deformable, "flex", name=name, dim=2, **shape, texcoord=cloth.mesh.vertices[:, :2])
    add(flex, "contact", contype=CLOTH, conaffinity=CLOTH, friction=cloth.friction, **PILE)
    # Fabric bends far more easily than a solid of its thickness: this is the solid that bends and stretches as it does.
    rigidity = GRAVITY * cloth.mass / cloth.areas.sum() * cloth.bending_length**3
    solid = np.sqrt(12 * rigidity / STRETCH)
    moduli = {"young": STRETCH / solid, "shear": SHEAR / solid}
    add(flex, "elasticity", **moduli, thickness=solid, damping=DAMPING, elastic2d="both")
