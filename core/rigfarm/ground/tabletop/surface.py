"""Which pixels of a view show the bare table, which a shadow on it, and which something else."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from rigfarm.ground.imaging import grown, hull_of, opened, scaled, spread_out, touching
from rigfarm.ground.tabletop.views import DEEPEST_SHADE, View, tint_of
from rigfarm.model import Array, Floats

ALIKE = np.array([0.07, 0.025, 0.025], np.float32)
"""By how much tones of a plain table differ from place to place, at least."""
LEAST_SHARE = 0.25
"""Of the places under the tools, for a surface to count as the table."""
COARSE, ROUNDS, LIGHT_SCALE = 5, 5, 4
GENTLE = np.array([0.035, 0.025, 0.035], np.float32)
"""By how much light and sheen change a table's tones from one coarse pixel to the next, at most."""
BIN, BINS = np.array([0.04, 0.025, 0.025], np.float32), 64
CELLS, WIDESPREAD = 7, 0.45
"""A tone that is in this share of so many cells a side belongs to the table's pattern."""
FAINT_REACH = 0.03
"""Of the picture's side: how far from what stands out a part may be that hardly does."""
SHADE_TINT = (0.05, 0.14)
"""How far a shadow's colour strays from the table's: at least, and more for each unit by which it is darker."""


@dataclass(frozen=True, kw_only=True)
class Surface:
    """A view, and masks of it. None holds what the robots hide, except `top`."""

    view: View
    top: Array
    """Where the table is, with whatever stands on it."""
    bare: Array
    shade: Array
    """Darker than the table, and of its colour: a shadow, or something grey."""
    things: Array
    darkness: Array
    """The log of the factor by which each pixel is darker than the bare table would be."""


def find_surfaces(views: Sequence[View], places: Floats) -> list[Surface]:
    """Of one camera's views, those that show a table at `places`, which are points where it probably is."""
    seen = [(view, *view.sees(places)) for view in views]
    samples = [view.tones[rows[shown], columns[shown]] for view, shown, rows, columns in seen]
    if not sum(map(len, samples)):
        return []
    usual, surfaces = _commonest(np.concatenate(samples)), []
    for (view, shown, rows, columns), tones in zip(seen, samples, strict=True):
        # Exposure may change from one frame to the next, but the colour hardly does.
        like = tint_of(tones - usual) < 3 * ALIKE[1]
        if like.sum() < max(LEAST_SHARE * len(tones), 8):
            continue
        seeds = np.zeros_like(view.hidden)
        seeds[rows[shown], columns[shown]] = True
        surface = _segment(view, _commonest(tones[like]), seeds)
        if (surface.bare | surface.shade)[seeds].mean() > 1.5 * LEAST_SHARE and surface.bare.any():
            surfaces.append(surface)
    return surfaces


def _commonest(tones: Array) -> Array:
    """The tone that most are like, or a lighter one of that colour that many are: the first is then its shadow."""
    tones = tones[:: len(tones) // 400 + 1]
    alike = (np.abs(tones[:, None] - tones) < ALIKE).all(axis=2)
    votes = alike.sum(axis=1)
    change = tones - tones[votes.argmax()]
    lighter = (change[:, 0] > 3 * ALIKE[0]) & (tint_of(change) < 2 * ALIKE[1]) & (votes > 0.35 * votes.max())
    return np.median(tones[alike[np.where(lighter, votes, 0).argmax() if lighter.any() else votes.argmax()]], axis=0)


def _segment(view: View, tone: Array, seeds: Array) -> Surface:
    field, core = _lighting(view, tone, seeds)
    relief, free = view.tones - scaled(field, view.hidden.shape), ~view.hidden
    core = scaled(core, free.shape)
    top = _hull(core) if view.camera.fixed else np.ones_like(free)
    bare = _usual(relief, top & free) & free
    bare |= _fringe(relief, bare) & free
    faint = _faint(view, bare & top, opened(top & free & ~bare, 5) & ~grown(~top, 5))
    bare &= ~faint
    darker = -relief[..., 0]
    colored = float(tint_of(tone))
    stray = SHADE_TINT[0] + (SHADE_TINT[1] + 0.4 * colored) * darker
    shade = (darker > 0) & (darker < -DEEPEST_SHADE) & (tint_of(relief) < stray) & ~bare & free
    shade |= faint
    things = top & free & ~bare & ~shade
    return Surface(view=view, top=top, bare=bare & top, shade=shade & top, things=things, darkness=darker)


def _lighting(view: View, tone: Array, seeds: Array) -> tuple[Array, Array]:
    """The bare table's tones in coarse pixels, and where it shows. It follows slow changes, and stops at edges."""
    shape = tuple(max(side // COARSE, 4) for side in view.hidden.shape)
    # The median takes cables and seams away, and leaves edges where they are.
    tones, hidden = cv2.medianBlur(scaled(view.tones, shape), 5), scaled(view.hidden, shape)
    seeds = scaled(seeds.astype(np.float32), shape) > 0
    core = touching((np.abs(tones - tone) < ALIKE).all(axis=2) & ~hidden, seeds)
    field = np.broadcast_to(tone, tones.shape).copy()
    smooth = _smooth(tones) & ~hidden
    for _ in range(ROUNDS if core.any() else 0):
        field = spread_out(tones, core, LIGHT_SCALE)
        off = np.abs(tones - field)
        alike = (off < np.maximum(ALIKE, 4.5 * np.median(off[core], axis=0))).all(axis=2) & ~hidden
        solid = opened(alike, 3)
        wider = solid & touching(grown(solid, 1), core | (seeds & solid))
        core = wider | touching(smooth, wider) if wider.any() else core
    return spread_out(tones, core, LIGHT_SCALE) if core.any() else field, core


def _smooth(tones: Array) -> Array:
    """Where coarse tones change only as light does. It keeps well clear of edges, which may have gaps."""
    slopes = np.hypot(*(cv2.Sobel(tones, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)))
    return ~grown(np.asarray((slopes > GENTLE).any(axis=2)), 3)


def _hull(core: Array) -> Array:
    """Round the large parts, since a table is convex and specks of its colour are found all over a room."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(core.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(len(stats)) > 0)
    kept = ((areas >= 0.1 * areas.max()) & (areas > 0))[labels]
    outlines = cv2.findContours(kept.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hull = hull_of(np.concatenate([np.zeros((0, 1, 2)), *outlines])[:, 0], core.shape)
    return grown(hull, COARSE / 2)


def _usual(relief: Array, where: Array) -> Array:
    """Pixels with a tone that the table has all over: so grain, speckles and checks are part of it."""
    levels = (relief / BIN + (BINS + 1) / 2).clip(0, BINS - 1).astype(np.int32)
    bins = (levels[..., 0] * BINS + levels[..., 1]) * BINS + levels[..., 2]
    rows, columns = (2 * each for each in np.nonzero(where[::2, ::2]))
    plain = np.asarray((np.abs(relief) < ALIKE * 1.3).all(axis=2))
    if len(rows) < CELLS**4:
        return plain
    row, column = ((each - each.min()) * CELLS // (np.ptp(each) + 1) for each in (rows, columns))
    cells = row * CELLS + column
    pairs, counts = np.unique(bins[rows, columns] * CELLS**2 + cells, return_counts=True)
    present = np.bincount(pairs[counts >= 3] // CELLS**2, minlength=BINS**3)
    filled = np.count_nonzero(np.bincount(cells) > 0.3 * len(cells) / CELLS**2)
    palette = (present >= WIDESPREAD * filled).reshape((BINS,) * 3)
    return plain | ndimage.binary_dilation(palette).ravel()[bins]


def _fringe(relief: Array, bare: Array) -> Array:
    """Pixels beside the table that owe less than half of their colour to what is next to them."""
    contrast, window = np.abs(relief[..., 0]) + 2 * tint_of(relief), np.ones((5, 5), np.uint8)
    return (contrast < 0.42 * cv2.dilate(contrast, window)) & (cv2.dilate(bare.view(np.uint8), window) > 0)


def _faint(view: View, bare: Array, blobs: Array) -> Array:
    """What is nearly of the table's colour, but differs from the table just there and is part of a blob."""
    near = grown(blobs, FAINT_REACH * max(bare.shape))
    if not (bare & ~near).any():
        return np.zeros_like(bare)
    off = np.abs(view.tones - spread_out(view.tones, bare & ~near, 8))
    rim = bare & grown(near, 6) & ~near
    noise = np.median(off[rim if rim.any() else bare], axis=0)
    odd = (off > np.maximum(ALIKE / 2, 7 * noise)).any(axis=2) & bare & near & ~_fringe(off, bare)
    found = touching(odd | blobs, blobs)
    closed = ~opened(~found, 7)
    return bare & closed & grown(opened(closed & bare, 3), 1)
