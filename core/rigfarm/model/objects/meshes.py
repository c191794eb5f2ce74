"""The user's own mesh."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rigfarm.errors import InputError
from rigfarm.model.assets import Mesh
from rigfarm.model.data import Data, Vec3
from rigfarm.model.item import Cavity, Item
from rigfarm.model.links import Link
from rigfarm.model.objects.spec import Color, Length, Mass, ObjectSpec, solid_inertia
from rigfarm.model.shapes import Collider, Hull, Material, Surface, Visual


class Patch(Data):
    """The triangles of one colour or texture. Those of a file without colours have no material."""

    mesh: Mesh
    material: Material | None = None


class Form(Data):
    """What a mesh file holds: standing on the origin with z up, and with 1 for the longest edge of its box."""

    patches: tuple[Patch, ...]
    pieces: tuple[Hull, ...]
    hollow: tuple[Vec3, ...] = ()
    """Points round the room that would hold water, if there is any."""


class UserMesh(ObjectSpec):
    """Any rigid thing, from an OBJ, STL, PLY or GLB file."""

    kind: Literal["mesh"] = "mesh"
    file: Annotated[str, Field(min_length=1, max_length=1000)]
    """A path from the task's folder. Once the task is loaded, only the file's name is left of it."""
    scale: Annotated[float, Field(gt=0)] | None = None
    """Metres in one unit of the file."""
    size: Length | None = None
    """Instead of `scale`: the longest edge of the box around it."""
    up: Literal["y", "z"] | None = None
    """The file's axis that points up: y in a GLB and z in the others, unless it is given."""
    mass: Mass = 0.1
    color: Color = (0.7, 0.7, 0.7)
    """For what has none in the file."""
    form: Form | None = None
    """The file's content, which loading the task puts here."""

    @model_validator(mode="after")
    def _one_measure(self) -> Self:
        if self.scale and self.size:
            raise ValueError("give `scale` or `size`, and not both")
        return self

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        form, size = self.form, self.size
        if form is None or size is None:
            raise InputError(
                f"{self.file}: a mesh is read when its task's folder is loaded, and this one has not been."
            )
        visuals = [
            Visual(
                geometry=Surface(mesh=Mesh(each.mesh.vertices * size, each.mesh.faces, uv=each.mesh.uv)),
                material=each.material or Material(color=self.color),
            )
            for each in form.patches
        ]
        pieces = [np.multiply(piece.points, size).round(7) for piece in form.pieces]
        link = Link(
            name=name,
            inertia=solid_inertia(pieces, self.mass),
            visuals=tuple(visuals),
            colliders=tuple(Collider(geometry=Hull(points=each.tolist()), friction=self.friction) for each in pieces),
        )
        cavity = Cavity(link=name, points=np.multiply(form.hollow, size).tolist()) if form.hollow else None
        return Item(name=name, kind=self.kind, links=(link,), cavity=cavity)
