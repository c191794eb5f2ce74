"""URDF."""

from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element

import numpy as np

from rigfarm.errors import InputError, suggest
from rigfarm.model import WORLD, Box, Capsule, Cylinder, Geometry, Inertia, Joint, Link, Material, Pose, Sphere, Visual
from rigfarm_robots.description import MAX_LINKS, UNLIMITED, UNRATED, Description, Tie, listing
from rigfarm_robots.reading.files import Files
from rigfarm_robots.reading.mesh_file import Meshes, read_texture
from rigfarm_robots.reading.xml_file import number, numbers

JOINT_TYPES = ("revolute", "continuous", "prismatic", "fixed", "floating", "planar")
GEOMETRIES = ("mesh", "box", "cylinder", "sphere", "capsule")


def read_urdf(root: Element, files: Files, name: str) -> Description:
    """What a `<robot>` element says."""
    description = Description(name=name)
    links, joints = _named(root, "link"), _named(root, "joint")
    shapes = _Shapes(root, files)
    for link, (parent, joint) in _tree(links, joints, description).items():
        with _within("joint", joint):
            pose, motion = _origin(joint), _joint(joint, description)
        with _within("link", links[link]):
            description.solids[_own(link)] = shapes.of(links[link], "collision")
            description.links[_own(link)] = Link(
                name=_own(link),
                parent=WORLD if parent is None else _own(parent),
                pose=pose,
                joint=motion,
                inertia=_inertia(links[link].find("inertial")),
                visuals=tuple(shapes.drawn(links[link], description.solids[_own(link)])),
            )
    for tie in description.ties:
        if tie.leader not in joints:
            raise InputError(f'joint "{tie.follower}": mimics no joint "{tie.leader}". {suggest(tie.leader, joints)}')
    description.keep(description.links)
    description.motors = [joint.get("name", "") for joint in root.iterfind("transmission/joint")]
    shapes.meshes.add_notes(description)
    return description


def _own(link: str) -> str:
    return f"{link}_link" if link == WORLD else link


@contextmanager
def _within(kind: str, element: Element | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f'{kind} "{"" if element is None else element.get("name")}": {error}') from error


def _named(root: Element, tag: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in root.iterfind(tag):
        if not (name := element.get("name")):
            raise InputError(f"a <{tag}> has no name.")
        if name in found:
            raise InputError(f'there are two {tag}s called "{name}".')
        found[name] = element
    if len(found) > MAX_LINKS:
        raise InputError(f"more than the limit of {MAX_LINKS} {tag}s.")
    return found


def _tree(
    links: dict[str, Element], joints: dict[str, Element], description: Description
) -> dict[str, tuple[str | None, Element | None]]:
    """Each link's parent and the joint to it, parents first."""
    if not links:
        raise InputError("it has no <link>.")
    above: dict[str, tuple[str, Element]] = {}
    for name, joint in joints.items():
        parent, child = (_end(joint, tag, links) for tag in ("parent", "child"))
        if child in above:
            both = listing([above[child][1].attrib["name"], name])
            raise InputError(f'link "{child}" is the child of both {both}, which makes a kinematic cycle.')
        above[child] = parent, joint
    trees: list[dict[str, tuple[str | None, Element | None]]] = []
    for base in (link for link in links if link not in above):
        tree: dict[str, tuple[str | None, Element | None]] = {}
        pending = [base]
        while pending:
            link = pending.pop()
            tree[link] = above.get(link, (None, None))
            pending += [child for child in reversed(above) if above[child][0] == link]
        trees.append(tree)
    if unreached := [link for link in links if not any(link in tree for tree in trees)]:
        raise InputError(f"a kinematic cycle leaves {listing(unreached)} without a base. Links must form a tree.")
    trees.sort(key=len, reverse=True)
    if len(trees) > 1 and len(trees[1]) > 1:
        raise InputError(f"no joint joins {listing(next(iter(tree)) for tree in trees)}. Links must form one tree.")
    description.note("Links that no joint attaches were left out: {}.", [link for tree in trees[1:] for link in tree])
    return trees[0]


def _end(joint: Element, tag: str, links: dict[str, Element]) -> str:
    element = joint.find(tag)
    link = "" if element is None else element.get("link", "")
    if link == WORLD and tag == "parent":
        links.setdefault(WORLD, Element("link", name=WORLD))
    if link not in links:
        raise InputError(f'joint "{joint.get("name")}": <{tag}>: no link "{link}". {suggest(link, links)}')
    return link


def _origin(element: Element | None) -> Pose:
    origin = None if element is None else element.find("origin")
    return Pose.at(numbers(origin, "xyz", (0, 0, 0)), numbers(origin, "rpy", (0, 0, 0)))


def _joint(element: Element | None, description: Description) -> Joint | None:
    if element is None:
        return None
    name, kind = element.attrib["name"], element.get("type", "")
    if kind not in JOINT_TYPES:
        raise InputError(f'no type "{kind}". {suggest(kind, JOINT_TYPES)}')
    if kind in ("floating", "planar"):
        description.note(f"The {kind} joint {name} is held fixed.")
    if kind in ("fixed", "floating", "planar"):
        return None
    axis = np.array(numbers(element.find("axis"), "xyz", (1, 0, 0)))
    if not axis.any():
        raise InputError("<axis> has no length.")
    limit, dynamics = element.find("limit"), element.find("dynamics")
    limited = kind != "continuous" and limit is not None and bool({"lower", "upper"} & set(limit.attrib))
    if (mimic := element.find("mimic")) is not None:
        coefficients = number(mimic, "offset", 0), number(mimic, "multiplier", 1)
        description.ties.append(Tie(name, mimic.get("joint", ""), coefficients))
    return Joint(
        name=name,
        kind="prismatic" if kind == "prismatic" else "revolute",
        axis=(axis / np.linalg.norm(axis)).tolist(),
        lower=max(number(limit, "lower", 0), -UNLIMITED) if limited else -UNLIMITED,
        upper=min(number(limit, "upper", 0), UNLIMITED) if limited else UNLIMITED,
        effort=max(number(limit, "effort", 0), 0) or UNRATED,
        speed=max(number(limit, "velocity", 0), 0) or UNRATED,
        damping=max(number(dynamics, "damping", 0), 0),
        friction=max(number(dynamics, "friction", 0), 0),
    )


def _inertia(element: Element | None) -> Inertia | None:
    if element is None or (mass := number(element.find("mass"), "value", 0)) <= 0:
        return None
    entries, pose = element.find("inertia"), _origin(element)
    tensor = np.array([[number(entries, f"i{min(a, b)}{max(a, b)}", 0) for b in "xyz"] for a in "xyz"])
    rotation = pose.matrix[:3, :3]
    return Inertia(mass=mass, centre=pose.xyz, tensor=(rotation @ tensor @ rotation.T).tolist())


class _Shapes:
    """Reads `<visual>` and `<collision>`."""

    def __init__(self, root: Element, files: Files) -> None:
        self.meshes = Meshes(files)
        self._files = files
        self._materials = {each.get("name"): each for each in reversed(list(root.iter("material"))) if len(each)}

    def of(self, link: Element, tag: str) -> list[Visual]:
        return [visual for element in link.iterfind(tag) for visual in self._read(element)]

    def drawn(self, link: Element, solids: list[Visual]) -> list[Visual]:
        """A link's visuals. Where a mesh of theirs is missing, its collision shapes stand in."""
        meshes = link.iterfind("visual/geometry/mesh")
        found = [self._files.find(mesh.get("filename", "")) for mesh in meshes]
        return solids if solids and not all(found) else self.of(link, "visual")

    def _read(self, element: Element) -> list[Visual]:
        shape = element.find("geometry/*")
        if shape is None:
            return []
        pose, material = _origin(element), self._material(element.find("material"))
        if shape.tag != "mesh":
            geometry = _primitive(shape)
            return [Visual(geometry=geometry, pose=pose, material=material.but(texture=None))] if geometry else []
        single = len(shape.get("scale", "").split()) == 1 and shape.get("scale", "").count(",") < 2
        scale = numbers(shape, "scale", (1,)) * 3 if single else numbers(shape, "scale", (1, 1, 1))
        # A mesh's own colours win, as they do in the viewers that makers check their files with.
        parts = self.meshes.load(shape.get("filename", ""), scale)
        return [part.visual(pose, part.material or material) for part in parts]

    def _material(self, element: Element | None) -> Material:
        if element is not None and not len(element):
            element = self._materials.get(element.get("name"))
        if element is None:
            return Material()
        picture = element.find("texture[@filename]")
        texture = None if picture is None else read_texture(picture.attrib["filename"], self._files)
        default = (1, 1, 1, 1) if texture else (*Material().color, 1)
        color = np.array(numbers(element.find("color"), "rgba", default))[:3]
        return Material(color=np.clip(color / 255 if color.max() > 2 else color, 0, 1).tolist(), texture=texture)


def _primitive(shape: Element) -> Geometry | None:
    """None for a shape without volume, which makers use to mark a frame."""
    if shape.tag not in GEOMETRIES:
        raise InputError(f'no geometry "{shape.tag}". {suggest(shape.tag, GEOMETRIES)}')
    radius, length, size = number(shape, "radius", 0), number(shape, "length", 0), numbers(shape, "size", (0, 0, 0))
    if shape.tag == "box":
        return Box(size=size) if min(size) > 0 else None
    if radius <= 0 or (shape.tag != "sphere" and length <= 0):
        return None
    if shape.tag == "sphere":
        return Sphere(radius=radius)
    return Cylinder(radius=radius, length=length) if shape.tag == "cylinder" else Capsule(radius=radius, length=length)
