"""The data sheet of a built-in robot: the format of the files in `data/`."""

from collections.abc import Mapping

from rigfarm.model import (
    WORLD,
    Data,
    Frame,
    Gripper,
    Inertia,
    Joint,
    Link,
    Material,
    Pose,
    Robot,
    Surface,
    Vec3,
    Visual,
)
from rigfarm_robots.builtin.skin import SkinSource
from rigfarm_robots.builtin.solids import Lathe, Loft, Plate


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
    visuals: tuple[Lathe | Loft | Plate, ...] = ()
    colliders: tuple[Lathe | Loft | Plate, ...] = ()

    def link(self, name: str, materials: Mapping[str, Material]) -> Link:
        """The link, in our own shapes."""
        xx, yy, zz, xy, xz, yz = self.inertia
        tensor = ((xx, xy, xz), (xy, yy, yz), (xz, yz, zz))
        return Link(
            name=name,
            parent=self.parent,
            pose=Pose.at(self.xyz, self.rpy),
            joint=self.joint,
            inertia=Inertia(mass=self.mass, centre=self.centre, tensor=tensor) if self.mass else None,
            visuals=tuple(
                Visual(geometry=Surface(mesh=mesh), material=materials[solid.material])
                for solid in self.visuals
                for mesh in solid.meshes()
            ),
            colliders=tuple(collider for solid in self.colliders for collider in solid.colliders()),
        )


class Sheet(Data):
    """A whole robot. The fields that it shares with `Robot` mean the same."""

    version: int
    joints: tuple[str, ...]
    flange: str
    tool: Frame
    gripper: Gripper | None = None
    home: tuple[float, ...] | None = None
    excluded: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    skin: SkinSource
    materials: Mapping[str, Material]
    links: Mapping[str, LinkSheet]

    def robot(self, name: str) -> Robot:
        """The robot, in our own shapes."""
        return Robot(
            name=name,
            links=tuple(sheet.link(link, self.materials) for link, sheet in self.links.items()),
            joints=self.joints,
            flange=self.flange,
            tool=self.tool,
            gripper=self.gripper,
            home=self.home,
            excluded=self.excluded,
            notes=self.notes,
        )
