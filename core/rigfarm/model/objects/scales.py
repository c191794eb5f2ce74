"""Scales."""

from typing import Literal

import numpy as np
from pydantic import Field

from rigfarm.model.data import Floats
from rigfarm.model.display import Display
from rigfarm.model.item import Item
from rigfarm.model.links import Frame, Link
from rigfarm.model.meshing import hull_mesh
from rigfarm.model.objects.sculpting import filled_inertia
from rigfarm.model.objects.spec import Color, Length, Mass, ObjectSpec
from rigfarm.model.shapes import Box, Collider, Cylinder, Hull, Material, Surface, Visual
from rigfarm.model.transforms import Pose, transform

BODY, LIP, GAP, PLATFORM = 0.026, 0.008, 0.003, 0.005
"""Heights in metres: of the housing, of its front edge, of the gap above it, and of the platform."""
CONSOLE = 0.055
"""Metres by which the sloping front stands out from under the platform."""
PLATFORM_SHARE = 0.25
STEEL = Material(color=(0.74, 0.75, 0.77), roughness=0.35, metallic=0.6)
PANE, BEZEL = Material(color=(0.1, 0.12, 0.12), roughness=0.15), Material(color=(0.04, 0.04, 0.05), roughness=0.3)


class Scale(ObjectSpec):
    """A digital kitchen scale. Its display faces -x and shows the grams on its `platform`."""

    kind: Literal["scale"] = "scale"
    width: Length = 0.145
    """Of its square platform."""
    mass: Mass = 0.45
    color: Color = (0.92, 0.92, 0.9)
    friction: float = Field(default=0.8, gt=0, le=2)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        half, pan = self.width / 2, f"{name}/platform"
        front, back = -half - CONSOLE / 2, half + CONSOLE / 2

        def housing(steps: int) -> Floats:
            outline = _rounded(back, half, steps)
            slope = np.interp(outline[:, 0], (front, front + CONSOLE), (LIP, BODY))
            brow = [(front + CONSOLE, side * half, BODY) for side in (-1, 1)]
            return np.concatenate([np.insert(outline, 2, 0, axis=1), np.column_stack([outline, slope]), brow]).round(6)

        def slab(steps: int) -> Floats:
            outline = _rounded(half, half, steps)
            return np.concatenate([np.insert(outline, 2, z, axis=1) for z in (-PLATFORM, 0)]).round(6)

        sin, cos = np.array([BODY - LIP, CONSOLE]) / np.hypot(BODY - LIP, CONSOLE)
        console = transform((front + CONSOLE / 2, 0, (BODY + LIP) / 2), [(0, cos, -sin), (-1, 0, 0), (0, sin, cos)])
        screen, shell, top = (0.55 * self.width, 0.036), hull_mesh(housing(7)), hull_mesh(slab(7))

        def on_console(x: float, z: float) -> Pose:
            return Pose.of(console @ transform((x, 0, z)))

        button, grey = Cylinder(radius=0.055 * self.width, length=0.002), Material(color=(0.42, 0.44, 0.47))
        body = Link(
            name=name,
            inertia=filled_inertia(shell, (1 - PLATFORM_SHARE) * self.mass),
            visuals=(
                Visual(geometry=Surface(mesh=shell), material=Material(color=self.color, roughness=0.35)),
                Visual(geometry=Box(size=(*np.add(screen, 0.007), 0.001)), pose=on_console(0, 0), material=BEZEL),
                Visual(geometry=Box(size=(*screen, 0.0016)), pose=on_console(0, 0), material=PANE),
                *(Visual(geometry=button, pose=on_console(x * self.width, 0), material=grey) for x in (-0.39, 0.39)),
                Visual(
                    geometry=Cylinder(radius=0.8 * half, length=GAP),
                    pose=Pose(xyz=(CONSOLE / 2, 0, BODY + GAP / 2)),
                    material=BEZEL,
                ),
            ),
            colliders=(Collider(geometry=Hull(points=housing(2).tolist()), friction=self.friction),),
        )
        platform = Link(
            name=pan,
            parent=name,
            pose=Pose(xyz=(CONSOLE / 2, 0, BODY + GAP + PLATFORM)),
            inertia=filled_inertia(top, PLATFORM_SHARE * self.mass),
            visuals=(Visual(geometry=Surface(mesh=top), material=STEEL),),
            colliders=(Collider(geometry=Hull(points=slab(3).tolist()), friction=self.friction),),
        )
        display = Display(face=Frame(link=name, pose=on_console(0, 0.0012)), size=screen, unit="g", weighs=pan)
        return Item(
            name=name, kind=self.kind, links=(body, platform), parts={"platform": Frame(link=pan)}, display=display
        )


def _rounded(half_length: float, half_width: float, steps: int) -> Floats:
    """The outline of a rectangle with rounded corners."""
    radius = 0.2 * half_width
    angles = np.linspace(0, np.pi / 2, steps)
    corner = np.column_stack([np.cos(angles), np.sin(angles)]) * radius + (half_length - radius, half_width - radius)
    return np.concatenate([corner * signs for signs in ((1, 1), (-1, 1), (-1, -1), (1, -1))])
