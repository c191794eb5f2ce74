"""Photographs of the gripper from the camera beside it, in whose every picture it is the largest thing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from rigfarm.ground.imaging import grown, spread_out
from rigfarm.ground.workcell import Workcell
from rigfarm.model import Array, Floats, Image, apply, forward_kinematics, invert
from rigfarm.model.scene_hand import HandPhoto, Patch
from rigfarm.optics import Lens, Shapes, resembles
from rigfarm.optics.photograph import commonest

SAME_OPENING = 0.0008
"""Metres within which links count as not having moved."""
DETAIL, MARGIN = 0.05, 0.02
"""Shares of a picture's width: the largest bolt or label, and how far off the drawn gripper may be."""
MOST_COLORS, LEAST_COLOR = 3, 0.15
"""A gripper's own colours, and the share of it that each must cover."""
LEAST_SHOWN, FEWEST_PIXELS = 0.2, 150
"""How much of a link, as a share and in pixels, must be found for it to be photographed."""
POINTS = 8


class _Opening(NamedTuple):
    """The frames in which the gripper stood in one way."""

    image: Array
    """Their median, from which most of what passed behind it is gone."""
    foreground: Array
    """Where the gripper is drawn, and the picture does not show what is round it."""
    depth: Array
    links: Array
    """The index of the gripper's link that is drawn at each pixel, or -1."""
    camera_from_link: Floats
    frames: int


def photograph_hand(cell: Workcell, name: str, frames: Sequence[int], images: Sequence[Array]) -> tuple[HandPhoto, ...]:
    """From a riding camera's images of some rising frames. Nothing where the gripper cannot be told from the table."""
    camera, links = cell.cameras[name], _riding_with(cell, name)
    lens, shapes = Lens(camera.camera()), Shapes([cell.rig.links[index] for index in links])
    world_from = [cell.world_from_links(frame) for frame in frames]
    poses = [
        invert(cell.world_from_camera(name, frame)) @ [each[cell.rig.links[index].name] for index in links]
        for frame, each in zip(frames, world_from, strict=True)
    ]
    openings = []
    for group in _alike(poses) if links else ():
        depth, drawn = (lens.bend(each, smooth=False) for each in shapes.draw(poses[group[0]], lens.pinhole, np.eye(4)))
        median = np.median([images[index] for index in group], axis=0).astype(np.float32)
        openings.append(_Opening(median, _foreground(median, drawn >= 0), depth, drawn, poses[group[0]], len(group)))
    # At the start it holds nothing, so that the colours that it has there are its own.
    if not openings or not (colors := _colors(openings[0])):
        return ()
    paints, names = _paints(openings, colors, len(links)), [cell.rig.links[k].name for k in links]
    photos: list[HandPhoto] = []
    for number, color in enumerate(colors):
        # Each paint has photographs of its own, so that a link that comes out from behind another is not in its colour.
        alike = [each._replace(links=np.where(paints[each.links] == number, each.links, -1)) for each in openings]
        photos += _photos(alike, color, names, lens)
    return tuple(photos)


def _photos(openings: Sequence[_Opening], color: Array, names: Sequence[str], lens: Lens) -> Iterator[HandPhoto]:
    """Each link is taken from the opening that shows most of it, and most often."""
    painted = [each.foreground & _near(each.image, color) for each in openings]
    shown = [_with_details(own) & (each.links >= 0) for each, own in zip(openings, painted, strict=True)]
    areas = np.array([np.bincount(o.links[s], minlength=len(names)) for o, s in zip(openings, shown, strict=True)])
    favourites = (areas.T * np.sqrt([each.frames for each in openings])).argmax(axis=1)
    for number, (opening, found) in enumerate(zip(openings, shown, strict=True)):
        drawn = np.bincount(opening.links[opening.links >= 0], minlength=len(names))
        enough = areas[number] >= np.maximum(LEAST_SHOWN * drawn, FEWEST_PIXELS)
        best = np.flatnonzero((favourites == number) & enough).tolist()
        if patches := tuple(_patch(opening, found, index, names[index], lens) for index in best):
            yield HandPhoto(image=_cleared(opening.image, found, found & painted[number]), patches=patches)


def _riding_with(cell: Workcell, name: str) -> list[int]:
    """The links with shapes that no joint of an arm moves against a camera."""
    rig, parent = cell.rig, cell.cameras[name].parent
    turned = rig.home() | {joint: rig.home()[joint] + 0.3 for arm in rig.arms for joint in arm.joints}
    before, after = (forward_kinematics(rig.links, each) for each in (rig.home(), turned))
    return [
        index
        for index, link in enumerate(rig.links)
        if link.visuals
        and np.allclose(invert(before[parent]) @ before[link.name], invert(after[parent]) @ after[link.name], atol=1e-6)
    ]


def _alike(poses: Sequence[Floats]) -> list[list[int]]:
    groups: list[list[int]] = []
    for index, each in enumerate(poses):
        moved = [np.abs((each - poses[group[0]])[:, :3] * (0.05, 0.05, 0.05, 1)).max() for group in groups]
        if moved and min(moved) < SAME_OPENING:
            groups[int(np.argmin(moved))].append(index)
        else:
            groups.append([index])
    return groups


def _near(colors: Array, color: Array) -> Array:
    """Whether they could be one paint, in the light and shade of a gripper. Black has a sheen, hence the offset."""
    return resembles(colors + 40, color + 40, 2.2)


def _foreground(image: Array, drawn: Array) -> Array:
    outside = ~grown(drawn, MARGIN * drawn.shape[1])
    if not outside.any():
        return outside
    behind = commonest(np.random.default_rng(0).choice(image[outside], 400))
    return np.asarray(drawn & ~_near(image, behind))


def _colors(opening: _Opening) -> list[Array]:
    found, colors = opening.foreground, list[Array]()
    if found.sum() < max(0.4 * (opening.links >= 0).sum(), FEWEST_PIXELS):
        return []
    samples = np.random.default_rng(0).choice(opening.image[found], 600)
    least = LEAST_COLOR * len(samples)
    while len(colors) < MOST_COLORS and len(samples) >= least:
        color = commonest(samples + 40) - 40
        if (alike := _near(samples, color)).sum() < least:
            break
        colors, samples = [*colors, color], samples[~alike]
    return colors


def _paints(openings: Sequence[_Opening], colors: Sequence[Array], count: int) -> Array:
    """For each link, which of the gripper's colours covers most of it."""
    votes = [
        sum(np.bincount(each.links[each.foreground & _near(each.image, color)], minlength=count) for each in openings)
        for color in colors
    ]
    return np.asarray(np.array(votes).argmax(axis=0))


def _with_details(painted: Array) -> Array:
    """With the small things that it wholly surrounds, and without its rim, which is partly what is behind."""
    _, blobs, figures, _ = cv2.connectedComponentsWithStats((~painted).view(np.uint8), connectivity=8)
    small = figures[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) < DETAIL * painted.shape[1]
    return ~grown(~(painted | small[blobs]), 2)


def _cleared(image: Array, shown: Array, painted: Array) -> Image:
    """What is not `shown` takes the colour of the `painted` places near it."""
    paint, share = spread_out(image, painted, 3), cv2.blur(shown.astype(np.float32), (3, 3)) * shown
    return Image((paint + (image - paint) * share[..., None]).round().clip(0, 255))


def _patch(opening: _Opening, shown: Array, index: int, link: str, lens: Lens) -> Patch:
    rows, columns = np.nonzero((opening.links == index) & shown)
    color = np.median(opening.image[rows, columns], axis=0) / 255
    # Its outermost places hold it steadiest.
    turns = np.arange(POINTS) * 2 * np.pi / POINTS
    chosen = (np.outer(np.cos(turns), columns) + np.outer(np.sin(turns), rows)).argmax(axis=1)
    rows, columns = rows[chosen], columns[chosen]
    rays = np.column_stack([lens.places()[rows, columns], np.ones(POINTS)]) @ np.linalg.inv(lens.pinhole.K).T
    points = apply(invert(opening.camera_from_link[index]), rays * opening.depth[rows, columns, None])
    return Patch(
        link=link, color=color.round(3).tolist(), points=np.column_stack([points.round(5), columns, rows]).tolist()
    )
