"""The data sheet of a built-in robot: the format of the files in `data/`."""

from collections.abc import Mapping
from pathlib import Path

from rigfarm.model import (
    WORLD,
    Data,
    Frame,
    Gripper,
    Hand,
    Humanoid,
    Inertia,
    Joint,
    Link,
    Material,
    Pose,
    Robot,
    Surface,
    Vec3,
    Visual,
    hand_tool,
    read_yaml,
    renamed,
    validate,
)
from rigfarm_robots.builtin.mirror import mirrored_hand
from rigfarm_robots.builtin.skin import SkinSource
from rigfarm_robots.builtin.solids import Lathe, Loft, Plate, Rod


class LinkSheet(Data):
    """One link. Its place, joint and inertia are in SI units, and its solids in millimetres."""

    parent: str = WORLD
    xyz: Vec3 = (0.0, 0.0, 0.0)
    rpy: Vec3 = (0.0, 0.0, 0.0)
    joint: Joint | None = None
    mass: float = 0.0
    centre: Vec3 = (0.0, 0.0, 0.0)
    inertia: tuple[float, float, float, float, float, float] = (0, 0, 0, 0, 0, 0)
    """xx, yy, zz, xy, xz, yz."""
    turned: Vec3 = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw of the frame in which the solids are drawn."""
    visuals: tuple[Lathe | Loft | Plate, ...] = ()
    colliders: tuple[Lathe | Loft | Plate | Rod, ...] = ()

    def link(self, name: str, materials: Mapping[str, Material]) -> Link:
        """The link, in our own shapes."""
        xx, yy, zz, xy, xz, yz = self.inertia
        tensor = ((xx, xy, xz), (xy, yy, yz), (xz, yz, zz))
        drawn = Pose.at(rpy=self.turned)
        colliders = [collider for solid in self.colliders for collider in solid.colliders()]
        if any(self.turned):
            colliders = [collider.but(pose=Pose.of(drawn.matrix @ collider.pose.matrix)) for collider in colliders]
        return Link(
            name=name,
            parent=self.parent,
            pose=Pose.at(self.xyz, self.rpy),
            joint=self.joint,
            inertia=Inertia(mass=self.mass, centre=self.centre, tensor=tensor) if self.mass else None,
            visuals=tuple(
                Visual(geometry=Surface(mesh=mesh), pose=drawn, material=materials[solid.material])
                for solid in self.visuals
                for mesh in solid.meshes()
            ),
            colliders=tuple(colliders),
        )


class Chain(Data):
    """An arm, a hand or an arm with its gripper. The fields that it shares with `Robot` mean the same."""

    joints: tuple[str, ...] = ()
    flange: str
    mount: Pose | None = None
    tool: Frame | None = None
    """By default where a hand's fingertips meet, or else the flange."""
    gripper: Gripper | None = None
    hand: Hand | None = None
    home: tuple[float, ...] | None = None
    excluded: tuple[tuple[str, str], ...] = ()
    links: Mapping[str, LinkSheet]

    def _built(self, name: str, materials: Mapping[str, Material]) -> Robot:
        links = tuple(sheet.link(link, materials) for link, sheet in self.links.items())
        return Robot(
            name=name,
            links=links,
            joints=self.joints,
            flange=self.flange,
            mount=self.mount,
            tool=self.tool or (hand_tool(links, self.hand) if self.hand else Frame(link=self.flange)),
            gripper=self.gripper,
            hand=self.hand,
            home=self.home,
            excluded=self.excluded,
        )


class Cover(Data):
    """What every sheet starts with."""

    version: int
    notes: tuple[str, ...] = ()
    skin: SkinSource
    materials: Mapping[str, Material]


class Sheet(Cover, Chain):
    """A robot with one chain."""

    def robot(self, name: str) -> Robot:
        """The robot, in our own shapes."""
        return self._built(name, self.materials).but(notes=self.notes)


class Limb(Chain):
    """One arm of several."""

    suffix: str
    """Added to the names of its links and joints."""

    def robot(self, name: str, materials: Mapping[str, Material]) -> Robot:
        """The arm, in our own shapes."""
        return renamed(self._built(name, materials), lambda part: part + self.suffix)


class HumanoidSheet(Cover):
    """Arms on a torso."""

    torso: Mapping[str, LinkSheet]
    arms: Mapping[str, Limb]

    def robot(self, name: str) -> Humanoid:
        """The robot, in our own shapes."""
        return Humanoid(
            name=name,
            torso=tuple(sheet.link(link, self.materials) for link, sheet in self.torso.items()),
            arms={side: limb.robot(name, self.materials) for side, limb in self.arms.items()},
            notes=self.notes,
        )


class MirrorSheet(Data):
    """A hand that is another's mirror image."""

    version: int
    mirror_of: Sheet
    """In the file, the other's name."""
    prefixes: tuple[str, str]
    """What the names of the other's links and joints start with, and what this one's do."""
    skin: SkinSource

    @property
    def materials(self) -> Mapping[str, Material]:
        """Those of the other hand."""
        return self.mirror_of.materials

    def robot(self, name: str) -> Robot:
        """The hand, in our own shapes."""
        old, new = self.prefixes
        return renamed(mirrored_hand(self.mirror_of.robot(name)), lambda part: new + part.removeprefix(old))


def read_sheet(path: Path) -> Sheet | HumanoidSheet | MirrorSheet:
    """A sheet of whichever kind its keys say."""
    content = read_yaml(path)
    if "mirror_of" in content:
        return validate(MirrorSheet, content | {"mirror_of": read_sheet(path.with_stem(content["mirror_of"]))}, path)
    if "torso" in content:
        return validate(HumanoidSheet, content, path)
    return validate(Sheet, content, path)
