"""The table and the room as links in the table's frame, darker where they crowd each other."""

import numpy as np

from rigfarm.model import Array, Floats, Link, Mesh, Table, triangulate
from rigfarm.optics import Appearance, Scenery
from rigfarm.optics.lanes import kernel

TOP, FRAME, ROOM = 0, 1, 2
"""The links of the scenery, which come before the model's."""
PROBES = (0.06, 0.2, 0.55)
"""Metres out from a surface at which the free room is measured."""


def build_scenery(table: Table, appearance: Appearance) -> tuple[list[Link], dict[Mesh, Array]]:
    """The table's surface, the rest of the table, and the room; and the openness of each mesh's vertices."""
    scenery = Scenery(table, appearance)
    blocks = [scenery.slab, *appearance.legs, *appearance.room]
    centres, halves = np.array([block.centre for block in blocks]), np.array([block.size for block in blocks]) / 2
    groups = {"top": (scenery.bare_top,), "frame": scenery.frame, "room": scenery.room}
    openness = {}
    for name, visuals in groups.items():
        for mesh in (triangulate(visual.geometry) for visual in visuals):
            assert mesh.normals is not None
            openness[mesh] = np.ones(len(mesh.vertices))
            if not (name == "room" and appearance.surroundings):
                _measure_openness(mesh.vertices, mesh.normals, centres, halves, openness[mesh])
    return [Link(name=name, visuals=visuals) for name, visuals in groups.items()], openness


@kernel
def _measure_openness(vertices: Array, normals: Array, centres: Floats, halves: Floats, openness: Array) -> None:
    """How far probes off the surface are from every block, against how far they would be in the open.

    Even that is less than 1, since the table is the best lit place in the room.
    """
    for vertex in range(len(vertices)):
        openness[vertex] = 0.3
        for reach in PROBES:
            nearest = reach * reach
            for block in range(len(centres)):
                squared = 0.0
                for axis in range(3):
                    along = vertices[vertex, axis] + reach * normals[vertex, axis]
                    squared += max(abs(along - centres[block, axis]) - halves[block, axis], 0.0) ** 2
                nearest = min(nearest, squared)
            openness[vertex] += 0.55 / len(PROBES) * np.sqrt(nearest) / reach
