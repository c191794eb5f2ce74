"""The loops over edges and outlines.

An edge's direction is kept as the cosine and sine of twice its angle. So it is the same whichever side is brighter,
and a texture or a shadow that has nothing to do with an outline adds nothing to their mean product.
"""

import numpy as np

from rigfarm.model import Array
from rigfarm.optics.lanes import inline, kernel
from rigfarm.verify.pixels.cast import FIRST_PIECE, TABLE, VEIL
from rigfarm.verify.pixels.light import strangeness

REACH = 8
"""Pixels by which an outline is moved each way in search of it."""
UNIT = 100
"""The length of a direction, in whole numbers."""
FAINT = 2.5
"""Levels of 255 at which a step of colour counts as half an edge."""
CLEAR_STEP = 10
"""The same for a clear edge."""
CONTRAST, SPILL, SPILL_REACH = 40, 0.9, 4
"""A piece that is this many levels from what is behind may spill by this many pixels, and is followed for this many."""
LEAST_GAP = 0.01
"""Metres by which one thing must stand before another for an edge to be expected between them."""


@inline
def _inside(labels: Array, y: int, x: int) -> bool:
    return bool(labels[y, x] == labels[y, x - 1] == labels[y, x + 1] == labels[y - 1, x] == labels[y + 1, x])


@kernel
def trace_outline(labels: Array, depth: Array, things: Array, points: Array) -> int:
    """Count the pixels of pieces beside what is behind them. Each gets a row of `points`.

    A row is a label, y, x, the edge's direction, and the way out in x and y.
    """
    found = 0
    for y in range(1, labels.shape[0] - 1):
        for x in range(1, labels.shape[1] - 1):
            own = labels[y, x]
            if own < FIRST_PIECE or _inside(labels, y, x):
                continue
            across, down, sure = 0, 0, True
            for j in range(-1, 2):
                for i in range(-1, 2):
                    other = labels[y + j, x + i]
                    if things[other] != things[own]:
                        sure &= other <= TABLE or (other != VEIL and depth[y + j, x + i] > depth[y, x] + LEAST_GAP)
                        across += i * (2 - abs(j))
                        down += j * (2 - abs(i))
            square = across * across + down * down
            if sure and square >= 8:
                points[found, 0], points[found, 1], points[found, 2] = own, y, x
                points[found, 3] = UNIT * (across * across - down * down) // square
                points[found, 4] = UNIT * 2 * across * down // square
                points[found, 5], points[found, 6] = UNIT * across / np.sqrt(square), UNIT * down / np.sqrt(square)
                found += 1
    return found


@kernel
def find_edges(planes: Array, edges: Array) -> None:
    """From 3 x H x W colours: each pixel's direction, and the step of colour up to 127, with a border of `REACH`."""
    f32 = np.float32
    for y in range(1, planes.shape[1] - 1):
        cosine, sine, steps = edges[0, y + REACH, REACH:], edges[1, y + REACH, REACH:], edges[2, y + REACH, REACH:]
        r0, r1, r2 = planes[0, y - 1], planes[0, y], planes[0, y + 1]
        g0, g1, g2 = planes[1, y - 1], planes[1, y], planes[1, y + 1]
        b0, b1, b2 = planes[2, y - 1], planes[2, y], planes[2, y + 1]
        for x in range(planes.shape[2] - 2):
            (rx, ry), (gx, gy), (bx, by) = _sobel(r0, r1, r2, x), _sobel(g0, g1, g2, x), _sobel(b0, b1, b2, x)
            xx, yy, xy = rx * rx + gx * gx + bx * bx, ry * ry + gy * gy + by * by, rx * ry + gx * gy + bx * by
            scale = f32(UNIT) / (xx + yy + f32(48 * FAINT * FAINT))
            cosine[x + 1], sine[x + 1] = np.int32((xx - yy) * scale), np.int32(f32(2) * xy * scale)
            steps[x + 1] = np.int32(min(np.sqrt((xx + yy) * f32(1 / 48)), f32(127)))


@inline
def _sobel(above: Array, level: Array, below: Array, x: int) -> tuple[np.float32, np.float32]:
    f32 = np.float32
    falling, rising = f32(below[x + 2]) - f32(above[x]), f32(above[x + 2]) - f32(below[x])
    across, down = f32(level[x + 2]) - f32(level[x]), f32(below[x + 1]) - f32(above[x + 1])
    return falling + rising + across + across, falling - rising + down + down


@kernel
def match_places(points: Array, edges: Array, sums: Array) -> None:
    """Add to labels x rows x columns how well each outline lies on the edges when it is moved that far."""
    for point in points:
        cosine, sine = np.int32(point[3]), np.int32(point[4])
        for j in range(2 * REACH + 1):
            cosines, sines = edges[0, point[1] + j, point[2] :], edges[1, point[1] + j, point[2] :]
            out = sums[point[0], j]
            for i in range(len(out)):
                out[i] += np.int32(cosine * cosines[i] + sine * sines[i])


@kernel
def weigh_outline(points: Array, edges: Array, labels: Array, pixels: Array, counts: Array) -> None:
    """Add to labels x 7 the sums over each outline.

    They are of its pixels, those on a clear edge, those with a clearer one outside, and their directions and ways out.
    """
    for point in points:
        here, outside = 0.0, 0.0
        for distance in range(REACH - 1):
            y, x = point[1] + round(distance * point[6] / UNIT), point[2] + round(distance * point[5] / UNIT)
            within = 0 < y < labels.shape[0] - 1 and 0 < x < labels.shape[1] - 1
            if distance > 1 and not (within and labels[y, x] <= TABLE):
                break
            edge = edges[:, y + REACH, x + REACH]
            alignment = (float(point[3]) * edge[0] + float(point[4]) * edge[1]) / UNIT**2
            if distance <= 1:
                here = max(here, float(edge[2]))
            elif alignment > 0.7 and edge[2] > outside:
                down, across = round(point[6] / UNIT), round(point[5] / UNIT)
                # The edge of its shadow lies outside it too.
                if strangeness(pixels[y - down, x - across], pixels[y + down, x + across], 0.5, 1.0) > 1:
                    outside = float(edge[2])
        counts[point[0], 0] += 1
        counts[point[0], 1] += here >= CLEAR_STEP
        counts[point[0], 2] += outside >= max(1.6 * here, 1.5 * CLEAR_STEP)
        for column in range(3, 7):
            counts[point[0], column] += point[column]


@kernel
def find_spills(points: Array, labels: Array, pixels: Array, counts: Array) -> None:
    """Add to labels x 2 the pixels of each outline that stand out from what is behind, and those that spill.

    The piece's share of each colour is summed on the way out. Blur leaves that sum alone, so it is good to less than
    a pixel.
    """
    for point in points:
        down, across = point[6] / UNIT, point[5] / UNIT
        inner_y, inner_x = point[1] - round(down), point[2] - round(across)
        outer_y, outer_x = point[1] + round(SPILL_REACH * down), point[2] + round(SPILL_REACH * across)
        within = 3 <= outer_y < labels.shape[0] - 3 and 3 <= outer_x < labels.shape[1] - 3
        if not within or labels[inner_y, inner_x] != point[0]:
            continue
        behind = labels[outer_y, outer_x]
        if point[0] == behind or behind == VEIL or behind != labels[point[1] + round(down), point[2] + round(across)]:
            continue
        covered, square, pattern = 0.0, 0.0, 0.0
        for channel in range(3):
            outer = float(pixels[outer_y, outer_x, channel])
            contrast = pixels[inner_y, inner_x, channel] - outer
            square += contrast * contrast
            for j, i in ((down, across), (across, -down), (-across, down)):
                pattern += (pixels[outer_y + round(3 * j), outer_x + round(3 * i), channel] - outer) ** 2
            for distance in range(SPILL_REACH):
                y, x = point[1] + round(distance * down), point[2] + round(distance * across)
                covered += contrast * (pixels[y, x, channel] - outer - contrast * (labels[y, x] == point[0]))
        stands_out = square > max(CONTRAST**2, 4 * pattern)
        # A piece of the colour of its shadow would seem to go on in it.
        if stands_out and strangeness(pixels[inner_y, inner_x], pixels[outer_y, outer_x], 0.0, 1.0) > 1:
            counts[point[0], 0] += 1
            counts[point[0], 1] += covered > SPILL * square


@kernel
def find_moving(points: Array, before: Array, after: Array, moving: Array) -> None:
    """Mark the pixels of an outline that are not on it in the labels of an earlier sample, nor of a later one."""
    for k in range(len(points)):
        own, y, x = points[k, 0], points[k, 1], points[k, 2]
        was = before[y, x] == own and not _inside(before, y, x)
        moving[k] = not (was or (after[y, x] == own and not _inside(after, y, x)))


@kernel
def match_times(points: Array, edges: Array, steps: Array, sums: Array) -> None:
    """Add to labels x steps how well each outline lies on the edges of those frames."""
    for k in range(len(steps)):
        frame = edges[steps[k]]
        for point in points:
            y, x = point[1] + REACH, point[2] + REACH
            sums[point[0], k] += np.int32(point[3]) * frame[0, y, x] + np.int32(point[4]) * frame[1, y, x]


@kernel
def sum_surroundings(points: Array, labels: Array, pixels: Array, sums: Array) -> None:
    """Add to labels x 4 the red, green, blue and number of pixels of the table or the room, a little outside each."""
    for point in points:
        y, x = point[1] + round(SPILL_REACH * point[6] / UNIT), point[2] + round(SPILL_REACH * point[5] / UNIT)
        if 0 < y < labels.shape[0] - 1 and 0 < x < labels.shape[1] - 1 and labels[y, x] <= TABLE:
            for channel in range(3):
                sums[point[0], channel] += pixels[y, x, channel]
            sums[point[0], 3] += 1


@kernel
def sum_colors(labels: Array, pixels: Array, sums: Array) -> None:
    """Add to labels x 4 the red, green, blue and number of each piece's pixels, but for its rim."""
    for y in range(1, labels.shape[0] - 1):
        for x in range(1, labels.shape[1] - 1):
            own = labels[y, x]
            if own >= FIRST_PIECE and _inside(labels, y, x):
                for channel in range(3):
                    sums[own, channel] += pixels[y, x, channel]
                sums[own, 3] += 1
