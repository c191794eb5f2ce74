"""A fixed camera's plate: what it sees without the robots, the objects and their shadows."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rigfarm.ground.imaging import distance_to, grown, opened, scaled, touching
from rigfarm.ground.lens import Lens
from rigfarm.ground.plates import Plate, make_plate
from rigfarm.ground.response import color_response
from rigfarm.ground.tabletop.patching import patched
from rigfarm.ground.tabletop.solids import Solid
from rigfarm.ground.tabletop.surface import Surface
from rigfarm.ground.tabletop.views import View
from rigfarm.ground.workcell import Workcell
from rigfarm.model import Array, ColorResponse, Floats, Link
from rigfarm.optics import Shapes

HALO, SHADOW = 0.25, 1.3
"""Times an object's width in the picture: how far its faint shade reaches, and how far a cast shadow may."""
SAME_SHADE = 0.12
RESPONSE_VIEWS = 5


def clear_plate(
    views: Sequence[View],
    surfaces: Sequence[Surface],
    images: Sequence[Array],
    solids: Sequence[Solid],
    mounts: Sequence[Floats],
) -> Plate:
    """From the full-size `images` of some views. `surfaces` are of those views in which a table was found.

    `mounts` are the points of what the robots may stand on. That stays, however much it looks like a shadow.
    """
    shape, by_frame = views[0].hidden.shape, {each.view.frame: each for each in surfaces}
    nothing = np.zeros(shape, bool)
    sometimes_bare = ~grown(np.sum([nothing, *(each.bare for each in surfaces)], axis=0) < 2, 1.5)
    top = np.sum([nothing, *(each.top for each in surfaces)], axis=0) > len(surfaces) / 2
    inner = ~grown(~top, 5)
    shadeable = inner & ~np.any([nothing, *(views[0].outline(points) for points in mounts)], axis=0)
    shown = [by_frame.get(view.frame) for view in views]
    covers = np.array([_passing(each, sometimes_bare, shadeable) if each else nothing for each in shown])
    covers |= (covers.mean(axis=0) > 1 / 3) & ~sometimes_bare
    covers |= [view.hidden for view in views]
    for solid in solids:
        own = np.array([_object_cover(*pair, solid, inner) for pair in zip(views, shown, strict=True)])
        there = own.any(axis=(1, 2))
        # Or the one frame in which least of its shadow was found would be all that the plate has of that place.
        covers[there] |= own[there] | (own.sum(axis=0) > there.sum() / 3)
    covered = [scaled(cover, images[0].shape) for cover in covers]
    return make_plate(images, covered, partial(patched, top=scaled(shadeable, images[0].shape)))


def _passing(surface: Surface, sometimes_bare: Array, shadeable: Array) -> Array:
    """What is bare in other frames has a shadow or a moved object on it in this one. A shadow's root never leaves."""
    passing = opened((surface.things | (surface.shade & (surface.darkness > SAME_SHADE))) & sometimes_bare, 3)
    if (cast := passing & surface.shade).any():
        alike = surface.shade & shadeable & (np.abs(surface.darkness - np.median(surface.darkness[cast])) < SAME_SHADE)
        passing |= touching(opened(alike, 3), grown(surface.view.hidden, 3) | passing)
    return grown(passing, 4)


def _object_cover(view: View, surface: Surface | None, solid: Solid, inner: Array) -> Array:
    """An object and its shadow, unless it has left."""
    outline = view.outline(solid.points(view.name))
    if not outline.any() or (surface and surface.bare[outline].mean() > 0.9):
        return np.zeros_like(outline)
    width, away = float(np.sqrt(outline.sum())), distance_to(outline)
    if surface:
        # Nearer the object than its shadow can be, anything that is not table is a part that the outline missed.
        near = (surface.shade & (away < SHADOW * width)) | (surface.things & (away < 0.5 * width))
        away = distance_to(touching(outline | (opened(near, 3) & inner), outline))
    return away <= HALO * width + 2


def response_of(cell: Workcell, views: Sequence[View], plate: Plate) -> ColorResponse:
    """How the camera of some views shows colours."""
    parts = [Link(name=link.name, visuals=(visual,)) for link in cell.rig.links for visual in link.visuals]
    shapes, lens, labels, images = Shapes(parts), Lens(views[0].camera), [], []
    for index in np.unique(np.linspace(0, len(views) - 1, RESPONSE_VIEWS).astype(int)):
        view, world_from = views[index], cell.world_from_links(views[index].frame)
        poses = np.array([world_from[part.name] for part in parts])
        labels.append(lens.bend(shapes.draw(poses, lens.pinhole, view.world_from_camera)[1]))
        images.append(scaled(plate.balanced[index], view.hidden.shape))
    return color_response(parts, images, labels, [each >= 0 for each in labels], plate.pixels)
