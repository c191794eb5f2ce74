"""The clean plate: one frame's view, without the person and without the things that will be drawn."""

from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.ground.human.regions import share
from rigfarm.ground.human.shapes import Body
from rigfarm.ground.human.stops import grips_of
from rigfarm.ground.human.things import Story
from rigfarm.ground.human.views import MISS, Footage, View
from rigfarm.ground.imaging import blurred, distance_to, grown, hull_of, opened, spread_out, touching
from rigfarm.ground.inpaint import inpaint
from rigfarm.ground.tabletop.patching import patched
from rigfarm.model import Array
from rigfarm.optics import resembles

SIDE = 960
DONORS = 3
"""Other frames that may show what the plate's own hides."""
HALO, SHADOW = 0.008, 0.16
"""Shares of the picture's side: the margin round what is removed, and how far its shadow is followed."""
SLIVER, BEYOND = 0.03, 0.12
"""And what is too narrow to keep between two holes, and how far the table may go on past its well lit part."""
DARKER, LIGHT = 0.06, 10
"""The least share that a shadow takes, and the levels of 255 by which light may differ from place to place."""
CONTENTS = 0.025
"""Metres by which what lies in a container may stand out of it."""


@dataclass(frozen=True)
class Backdrop:
    """A plate, and how it came about."""

    view: View
    pixels: Array
    removed: Array
    invented: Array
    """Where no frame showed what was behind."""
    top: Array
    """Where it shows the table, with whatever else lies there."""
    frames: tuple[int, ...]


def plate_frame(footage: Footage, story: Story) -> int:
    """Of the frames before anything is touched, the one with most room round the things, and least of the person."""
    bodies = [rest.body for thing in story.things for rest in thing.rests]

    def cost(frame: int) -> float:
        view = footage.whole(frame, 96)
        aside = [np.abs(view.eye.project(body.points)[0] / view.eye.size - 0.5).max() for body in bodies]
        things = np.any([view.eye.outline(body.points) for body in bodies], axis=0)
        grips = [grips_of(hand)[frame : frame + 2] for hand in footage.person.hands.values()]
        blur = np.nansum(np.linalg.norm(np.diff(grips, axis=1), axis=2)) * footage.fps
        return float(
            view.drawn(0.01).mean() + 0.05 * blur + share(things, view.drawn(MISS)) + 2 * max(max(aside) - 0.3, 0)
        )

    untouched = min(deed.start.first for deed in story.deeds)
    return int(min(np.unique(np.linspace(0, untouched, 24).astype(int)).tolist(), key=cost))


def clear(footage: Footage, story: Story, frame: int) -> Backdrop:
    """What a frame hides is taken from others where they show it, and else made up from what is round about."""
    view = footage.whole(frame, SIDE)
    picture, unwanted = view.image.astype(np.float32), _unwanted(story, view)
    top = _table_top(view, story, unwanted)
    removed = hole = _with_shadows(view.image, unwanted, top)
    used = [frame]
    for other in _donors(footage, story, view, hole):
        pixels, free = _borrowed(story, view, footage.whole(other, SIDE), hole, top)
        if (gained := opened(hole & free, 9)).any():
            # Their exposure and shade differ, so the borrowed pixels take on the light round the hole.
            pixels += _light_between(picture, pixels, free & ~hole)
            picture[gained], hole = pixels[gained], hole & ~gained
            used.append(other)
    invented = hole = _without_slivers(hole)
    plain = bare(picture, top & ~hole)
    picture, hole = patched(picture, hole, uncluttered(picture, top & ~hole) | (top & hole))
    flat = hole & top
    picture[flat] = spread_out(picture, plain, 6)[flat]
    pixels = (inpaint(picture, hole & ~top) + 0.5).clip(0, 255).astype(np.uint8)
    return Backdrop(view, pixels, removed | invented, invented, top, tuple(sorted(used)))


def _without_slivers(hole: Array) -> Array:
    """What is left between two holes, or a hole and the border, is mostly shadow, and would be spread into both."""
    return touching(~opened(np.pad(~hole, 1), round(SLIVER * SIDE) | 1)[1:-1, 1:-1], hole)


def _light_between(picture: Array, pixels: Array, both: Array) -> Array:
    """What to add to borrowed pixels. Where either has a shadow that the other lacks, they say little of that."""
    if not both.any():
        return np.zeros(3, np.float32)
    usual = np.median((picture - pixels)[both], axis=0)
    return spread_out((picture - pixels).clip(usual - LIGHT, usual + LIGHT), both, 5)


def _bodies(story: Story, frame: int) -> list[Body]:
    return [rest.body for _, rest in story.standing(frame)]


def _unwanted(story: Story, view: View) -> Array:
    """The person and the things. What stands in a container goes with it."""
    mask = view.person | view.drawn(0.003) | _skin(view)
    for thing, rest in story.standing(view.frame):
        points = rest.body.points
        mask = mask | view.eye.outline(np.vstack([points, points + np.array([0, 0, CONTENTS * thing.hollow])]))
    return grown(mask, HALO * SIDE)


def _skin(view: View) -> Array:
    """Fingertips and cuffs that the person's mask missed: beside it, in its colours and not in the room's."""
    bins = np.ravel_multi_index(np.moveaxis(view.image >> 3, 2, 0), (32,) * 3)
    loose = view.swept(1.5 * MISS)
    own, room = (np.bincount(bins[it], minlength=32**3) / max(it.sum(), 1) for it in (~grown(~view.person, 2), ~loose))
    return touching(grown(opened((own > 8 * room)[bins] & loose, 3), 3) | view.person, view.person)


def bare(picture: Array, known: Array) -> Array:
    """What has the usual colour of its wider neighbourhood."""
    usual = np.median(picture[known], axis=0) if known.any() else np.zeros(3)
    plain = known & resembles(picture, usual, 2)
    for _ in range(2):
        plain = known & resembles(picture, spread_out(picture, plain, 20), 0.8)
    return ~grown(~plain & known, 2) & known


def uncluttered(picture: Array, top: Array) -> Array:
    """The table without what lies on it. A cloth's pattern is no clutter, and is kept."""
    clean = top & ~grown(opened(top & ~bare(picture, top), 5), 14)
    return clean if clean.sum() > 0.4 * top.sum() else top


def _table_top(view: View, story: Story, unwanted: Array) -> Array:
    """The convex patch round the things in which the table's colour runs on without an edge, in light or shade."""
    feet = np.array([rest.body.foot for thing in story.things for rest in thing.rests if not rest.support])
    ring = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.arange(8) * np.pi / 4])
    under, near = (view.eye.outline((feet[:, None] + reach * ring).reshape(-1, 3)) for reach in (0.05, 0.16))
    if not (near & ~unwanted).any():
        return under
    off = view.tones - np.median(view.tones[near & ~unwanted], axis=0)
    tint, lighter = np.linalg.norm(off[..., 1:], axis=2), off[..., 0]
    smooth = opened((np.linalg.norm(view.edges, axis=2) < 0.3) & ~unwanted, 3)
    alike = smooth & (tint < 0.1 + 0.3 * np.abs(lighter)) & (lighter > -0.6) & (lighter < 0.3)
    seeds = opened(near & (tint < 0.05) & (np.abs(lighter) < 0.12), 9)
    points = cv2.findNonZero((touching(alike, seeds) | under).view(np.uint8))
    return (
        under if points is None else cv2.fillConvexPoly(np.zeros(near.shape, np.uint8), cv2.convexHull(points), 1) > 0
    )


def _with_shadows(image: Array, mask: Array, top: Array) -> Array:
    """And what joins it on the table that has the table's colour, but darker."""
    picture = blurred(image, 1.5)
    lit = bare(picture, top & ~grown(mask, 0.03 * SIDE))
    if not lit.any():
        return mask
    ratios = np.log((picture + 8) / (spread_out(picture, lit, 30) + 8))
    darker, tinted = -ratios.mean(axis=2), np.ptp(ratios, axis=2)
    # Only towards the person: farther off, a wall may have the table's colour in shade.
    ways = BEYOND * SIDE * np.array([(0, 0), (-1, 1), (1, 1)])
    table = hull_of((np.argwhere(top)[::7, None, ::-1] + ways).reshape(-1, 2), top.shape)
    shade = opened(table & (darker > DARKER) & (darker < 1) & (tinted < 0.06 + 0.45 * darker), 5)
    return mask | grown(touching((shade & (distance_to(mask) < SHADOW * SIDE)) | mask, mask) & ~mask, HALO * SIDE)


def _donors(footage: Footage, story: Story, view: View, hole: Array) -> list[int]:
    """Greedily, those in which no hand is carrying anything that would uncover most."""
    small, hole = view.eye.resized(SIDE // 8), hole[4::8, 4::8]
    free = {}
    for frame in np.unique(np.linspace(0, footage.count - 1, 30).astype(int)).tolist():
        if all(thing.at(frame) for thing in story.things):
            other = footage.whole(frame, SIDE // 8)
            taken = np.any([other.drawn(MISS), *(other.eye.outline(it.points) for it in _bodies(story, frame))], axis=0)
            warp = small.from_other(other.eye, story.height)
            free[frame] = cv2.warpPerspective((~grown(taken, 2)).view(np.uint8), warp, hole.shape[::-1]) > 0
    chosen: list[int] = []
    while free and len(chosen) < DONORS:
        best = max(free, key=lambda frame: np.count_nonzero(free[frame] & hole))
        if np.count_nonzero(free[best] & hole) < 12:
            break
        chosen.append(best)
        hole = hole & ~free.pop(best)
    return chosen


def _borrowed(story: Story, view: View, other: View, hole: Array, top: Array) -> tuple[Array, Array]:
    """Another frame's pixels in this one's view, and where they show the background."""
    warp, size = view.eye.from_other(other.eye, story.height), view.eye.size
    taken = _unwanted(story, other) | other.swept(MISS)
    taken = _with_shadows(other.image, taken, cv2.warpPerspective(top.view(np.uint8), np.linalg.inv(warp), size) > 0)
    warp = _mended(view.image, cv2.warpPerspective(other.image, warp, size), top & ~hole) @ warp
    free = cv2.warpPerspective((~taken).view(np.uint8), warp, size, flags=cv2.INTER_NEAREST) > 0
    pixels = cv2.warpPerspective(other.image, warp, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return pixels.astype(np.float32), ~grown(~free, 3)


def _mended(image: Array, warped: Array, where: Array) -> Array:
    """The small motion that a warped frame still needs to lie on the image, if corners show one."""
    a, b = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (image, warped))
    corners = cv2.goodFeaturesToTrack(a, 300, 0.02, 8, mask=where.view(np.uint8))
    if corners is None or len(corners) < 8:
        return np.eye(3)
    found, followed, _ = cv2.calcOpticalFlowPyrLK(a, b, corners, corners.copy())
    good = (followed[:, 0] > 0) & (np.linalg.norm(found - corners, axis=2)[:, 0] < 0.03 * SIDE)
    motion, agreeing = (
        cv2.estimateAffine2D(found[good], corners[good], ransacReprojThreshold=1.5) if good.sum() >= 8 else (None, None)
    )
    return np.eye(3) if motion is None or agreeing.sum() < 8 else np.vstack([motion, (0, 0, 1)])
