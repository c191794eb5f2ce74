"""Small episodes whose outcome a textbook gives. They need no robot plugin."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rigfarm.model import (
    WORLD,
    Box,
    Camera,
    Collider,
    EpisodeModel,
    Inertia,
    Item,
    Joint,
    Link,
    Material,
    Pose,
    Rig,
    Table,
    Vec3,
    Visual,
)
from rigfarm.model.rig import Defaults, Servos, Workspace

GRAVITY = 9.81
SIDE = 0.04
RATE = 25


def cube(name: str, xyz: Vec3, *, parent: str = WORLD, mass: float = 0.1, friction: float = 0.5, **more: Any) -> Link:
    """A red cube about its origin."""
    box = Box(size=(SIDE, SIDE, SIDE))
    link = Link(
        name=name,
        parent=parent,
        pose=Pose(xyz=xyz),
        inertia=Inertia(mass=mass, tensor=(np.eye(3) * mass * SIDE**2 / 6).tolist()),
        visuals=(Visual(geometry=box, material=Material(color=(0.9, 0.05, 0.05))),),
        colliders=(Collider(geometry=box, friction=friction),),
    )
    return link.but(**more)


def slide(name: str, axis: Vec3, **more: Any) -> Joint:
    """A prismatic joint."""
    return Joint(name=name, kind="prismatic", axis=axis, lower=-1, upper=1, effort=100, speed=10).but(**more)


def loose(*links: Link) -> Item:
    """An object that is not bolted down."""
    return Item(name=links[0].name, kind="cube", links=links)


def bench(
    *things: Link | Item, excluded: tuple[tuple[str, str], ...] = (), cameras: Mapping[str, Camera] | None = None
) -> EpisodeModel:
    """A table with its top at zero, objects, and a machine of links on the link `base`, which is at the origin."""
    rig = Rig(
        name="bench",
        links=(Link(name="base"), *(thing for thing in things if isinstance(thing, Link))),
        arms=(),
        excluded=excluded,
        cameras=cameras or {},
        table=Table(centre=(0, 0), size=(2, 2)),
        workspace=Workspace(centre=(0, 0)),
        rate=RATE,
        servos=Servos(),
        tempo=1,
        state_channels=(),
        action_channels=(),
        defaults=Defaults(),
    )
    return EpisodeModel(rig=rig, objects=tuple(thing for thing in things if isinstance(thing, Item)), instruction="")
