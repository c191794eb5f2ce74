"""A fitted solid, and whether the views bear it out as an object."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.ground.imaging import distance_to
from rigfarm.ground.tabletop.silhouettes import Witness
from rigfarm.ground.tabletop.solids import YAW, Solid
from rigfarm.model import rotation_about

SMALLEST, LARGEST = 0.012, 0.4
"""Metres across."""
FILLED, IN_VIEW = 0.72, 0.7
"""The shares of a silhouette that must not be bare table, and that one view must show."""
OUTLINED, COLORED = 0.45, 0.22
"""The shares of an outline that must lie on edges, and of a silhouette that must be no shadow, in one view."""
ALONE = 0.55
"""The share of a band round a silhouette that must be table, in one view."""
SOLIDITY = 4.0
"""Nats by which something grey must be more like a solid than like a flat mark, which a shadow is."""
SPECK = 0.025
"""Metres across below which a coloured thing must be so too: it may be a shadow that one view sees something in."""


@dataclass(frozen=True, kw_only=True)
class Sighting:
    """An object, and the views that it was fitted to."""

    solid: Solid
    rivals: Sequence[Solid]
    """The forms that came next."""
    mark: Solid
    """The best that something flat did."""
    witnesses: Sequence[Witness]


def fills(sighting: Sighting, witnesses: Sequence[Witness]) -> bool:
    """Whether it is on the table, fills its outline in every view, and is what no other object explains."""
    solid, size = sighting.solid, sighting.solid.size
    if size[:2].min() < SMALLEST / 2 or not SMALLEST < size.max() < LARGEST:
        return False
    filled, new, _, _ = np.transpose([_shares(each, solid) for each in sighting.witnesses])
    shown = max(each.view.sees(solid.points())[0].mean() for each in sighting.witnesses)
    if shown < (IN_VIEW if len(solid.cameras) > 1 else 0.95):
        return False
    if filled.mean() < FILLED or new.max() < 0.5 or new.mean() < 0.35:
        return False
    edges = [each.judge(solid.points(each.view.name)[None])[1][0] for each in sighting.witnesses]
    alone = max(_isolation(each, solid) for each in sighting.witnesses) > ALONE
    return alone and max(edges) > OUTLINED and all(_on_top(each, solid) for each in witnesses if each.view.camera.fixed)


def stands(sighting: Sighting) -> bool:
    """Whether it rises from the table. Something grey may be a shadow, and needs two cameras to say that it does."""
    solid = sighting.solid
    filled, _, colored, on_top = np.transpose([_shares(each, solid) for each in sighting.witnesses])
    if colored.max() > COLORED:
        # To one camera a sliver is as likely a cable or a strip of tape.
        thick = solid.size[2] > SMALLEST / 4 if len(solid.cameras) > 1 else solid.size.min() > SMALLEST
        margin = SOLIDITY if solid.size[:2].max() < SPECK else -SOLIDITY / 2
        return thick and solid.merit > sighting.mark.merit + margin
    whole = {each.view.name for each, share in zip(sighting.witnesses, on_top, strict=True) if share > 0.9}
    risen = solid.merit > sighting.mark.merit + SOLIDITY and solid.size[2] > SMALLEST
    return len(whole) > 1 and risen and filled.min() > FILLED


def fragment(solid: Solid, other: Solid) -> bool:
    """Whether it stands in a larger one, so that it is a part or a shadow which that one's outline missed."""
    reach = other.size[:2] / 2 + solid.size[:2].min() / 4
    away = ((solid.foot - other.foot) @ rotation_about((0, 0, 1), other.guess[YAW]))[:2]
    return bool(solid.size.prod() < other.size.prod() and np.linalg.norm(away / reach) < 1)


def _on_top(witness: Witness, solid: Solid) -> bool:
    """Whether most of its footprint is on the table, if the view can tell."""
    feet = solid.points()
    feet[:, 2] = solid.foot[2]
    shown, rows, columns = witness.view.sees(feet)
    return not shown.all() or witness.surface.top[rows, columns].mean() > 0.8


def _isolation(witness: Witness, solid: Solid) -> float:
    """The share of a band round a silhouette that is bare table, with shade and other objects as half of that."""
    surface, inside = witness.surface, witness.view.outline(solid.points(witness.view.name))
    away, width = distance_to(inside), 2 + 0.08 * np.sqrt(inside.sum())
    band = (away > width) & (away <= 2 * width) & ~witness.view.hidden
    halves = np.count_nonzero(band & ~surface.bare & (surface.shade | witness.explained))
    return float(np.count_nonzero(band & surface.bare) + halves / 2) / (int(np.count_nonzero(band)) or 1)


def _shares(witness: Witness, solid: Solid) -> list[float]:
    """Of what a view shows of a silhouette: what is not bare table, also no other object's, a thing, and on the top."""
    surface = witness.surface
    inside = witness.view.outline(solid.points(witness.view.name)) & ~witness.view.hidden
    masks = (~surface.bare, ~surface.bare & ~witness.explained, surface.things, surface.top)
    return [int(np.count_nonzero(mask & inside)) / (int(np.count_nonzero(inside)) or 1) for mask in masks]
