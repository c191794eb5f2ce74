"""Colliders for a jaw: a flat pad where it presses, and hulls that leave the gap between the jaws free."""

from dataclasses import dataclass

import numpy as np

from rigfarm.model import Box, Collider, Floats, Hull, Pose, Visual, apply, invert
from rigfarm_robots.analysis.clouds import triangles_of
from rigfarm_robots.analysis.colliders import colliders_from
from rigfarm_robots.analysis.convex import clip, decompose, small_hull
from rigfarm_robots.description import Description

FRICTION = 1.2
PAD_LENGTH = 0.02
FLATTENED = 0.001
"""Metres of relief on a pad that count as flat."""
FACING = np.cos(np.radians(35))
MOST_PIECES = 5
WORTHWHILE_CUT = 0.03


@dataclass(frozen=True)
class Pad:
    """The face that a jaw presses with, in the frame of the jaw's uppermost link."""

    centre: Floats
    normal: Floats
    """Towards the other jaw."""
    reach: float
    """Metres from the centre to the fingertip."""


def add_pad(description: Description, link: str, tool_from: dict[str, Floats], inwards: Floats) -> Pad:
    """Give a jaw's body its colliders. `tool_from` holds the links with the jaws shut, with z along the approach."""
    body = description.body(link)

    def surface(shapes: dict[str, list[Visual]]) -> Floats:
        return np.concatenate([apply(tool_from[name], triangles_of(shapes[name])) for name in body])

    solids = {name: description.solids.get(name, []) for name in body}
    whole = surface({name: description.shapes(name) for name in body})
    boxes = surface({name: [shape for shape in solids[name] if isinstance(shape.geometry, Box)] for name in body})
    # Boxes at the fingertip are the maker's own pads.
    modelled = len(boxes) > 0 and boxes[..., 2].max() > whole[..., 2].max() - PAD_LENGTH / 4
    triangles = boxes if modelled else whole
    end = triangles[..., 2].max()
    start = end - min(PAD_LENGTH, np.ptp(triangles[..., 2]) * (1 if modelled else 0.5))
    tip = clip(triangles, np.array([0.0, 0.0, 1.0]), start)
    points, normal = tip.reshape(-1, 3), _facing(tip, inwards)
    level = (points @ normal).max()
    depths = level - points @ normal
    near = depths < FLATTENED
    points[near] += np.outer(depths[near], normal)
    centre = (points[near].min(axis=0) + points[near].max(axis=0)) / 2
    centre += (level - centre @ normal) * normal
    link_from_tool = invert(tool_from[link])
    if modelled:
        for name in body:
            description.amend(name, colliders=[c.but(friction=FRICTION) for c in colliders_from(solids[name], True)])
    else:
        rest = clip(whole, np.array([0.0, 0.0, -1.0]), -start)
        hulls: list[Hull] = [small_hull(points), *decompose(rest, MOST_PIECES - 1, WORTHWHILE_CUT)]
        pose = Pose.of(link_from_tool)
        description.amend(link, colliders=[Collider(geometry=hull, pose=pose, friction=FRICTION) for hull in hulls])
    return Pad(apply(link_from_tool, centre), link_from_tool[:3, :3] @ normal, float(end - centre[2]))


def _facing(triangles: Floats, inwards: Floats) -> Floats:
    """The normal that most of a fingertip's inner surface has, seen from the side. A stepped jaw's is its treads'."""
    a, b, c = triangles.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    inner = normals @ inwards > FACING * areas
    if not inner.any():
        return inwards
    tilts = np.arctan2(normals[inner, 2], normals[inner] @ inwards)
    degrees, bins = np.unique(np.degrees(tilts).round(), return_inverse=True)
    commonest = np.bincount(bins, areas[inner]).argmax()
    tilt = np.average(tilts[bins == commonest], weights=areas[inner][bins == commonest]) if degrees[commonest] else 0.0
    return np.cos(tilt) * inwards + np.sin(tilt) * np.array([0.0, 0.0, 1.0])
