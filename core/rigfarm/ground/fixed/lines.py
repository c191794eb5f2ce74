"""The fit's inner loops: the drawn robot's edges, and the picture's edges on short lines across them."""

import numba
import numpy as np

from rigfarm.model import Array

RADIUS = 3
STEP_IN_DEPTH, STEEPEST = 0.012, 7.0
"""One surface hides another if it is this many metres nearer, and more than this many pixels' widths."""
STEP_IN_TONE = 0.3
OUTLINE, OVERLAP, PAINT = 0, 1, 2
PEAKS = 3
CLEAR = 4.0
"""Levels of 255 a pixel at which an edge counts half."""
SIDE = 3
"""Pixels to each side of an edge over which the robot is told from the room."""


@numba.njit(cache=True, fastmath=False)  # type: ignore[untyped-decorator]
def trace(depth: Array, parts: Array, tones: Array, known: Array, focal: float, most: int) -> Array:
    """Up to `most` evenly spread edges of a drawing. Rows: x, y, depth, the outward normal, part, kind."""
    height, width = parts.shape
    cracks, count = np.empty((height * width // 4, 5), np.int32), 0
    for y in range(RADIUS + 1, height - RADIUS - 1):
        for x in range(RADIUS + 1, width - RADIUS - 1):
            if parts[y, x] < 0:
                continue
            far = depth[y, x] + max(STEP_IN_DEPTH, STEEPEST * depth[y, x] / focal)
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                other = parts[y + dy, x + dx]
                if other < 0:
                    kind = OUTLINE
                elif depth[y + dy, x + dx] > far:
                    kind = OVERLAP
                elif tones[other] - tones[parts[y, x]] > STEP_IN_TONE and depth[y + dy, x + dx] > 2 * depth[y, x] - far:
                    kind = PAINT
                else:
                    continue
                if count < len(cracks) and known[y, x]:
                    cracks[count] = x, y, dx, dy, kind
                    count += 1
    rows, kept = np.empty((min(count, most), 7)), 0
    for index in range(len(rows)):
        # Not at a fixed stride, which would keep to one side of a limb.
        x, y, dx, dy, kind = cracks[int((index + (index * 0.618034) % 1 * (count > most)) * count / len(rows))]
        far = depth[y, x] + max(STEP_IN_DEPTH, STEEPEST * depth[y, x] / focal)
        nx, ny, tone = 0.0, 0.0, tones[parts[y, x]] + STEP_IN_TONE
        for v in range(-RADIUS + max(dy, 0), RADIUS + 1 + min(dy, 0)):
            for u in range(-RADIUS + max(dx, 0), RADIUS + 1 + min(dx, 0)):
                other = parts[y + v, x + u]
                if other < 0 or (tones[other] > tone if kind == PAINT else depth[y + v, x + u] > far):
                    ox, oy = u - dx / 2, v - dy / 2
                    weight = max(1 - (ox * ox + oy * oy) / (RADIUS + 0.5) ** 2, 0.0)
                    nx, ny = nx + weight * ox, ny + weight * oy
        length = np.hypot(nx, ny)
        if length > 4 and nx * dx + ny * dy > 0:
            row = rows[kept]
            row[0], row[1], row[2], row[3], row[4] = x + dx / 2, y + dy / 2, depth[y, x], nx / length, ny / length
            row[5], row[6] = parts[y, x], kind
            kept += 1
    return rows[:kept]


@numba.njit(cache=True, fastmath=True, inline="always")  # type: ignore[untyped-decorator]
def _sample(image: Array, x: float, y: float, into: Array) -> None:
    x, y = min(max(x, 0.0), image.shape[1] - 1.001), min(max(y, 0.0), image.shape[0] - 1.001)
    column, row = int(x), int(y)
    a, b = np.float32(x - column), np.float32(y - row)
    for c in range(3):
        top = (1 - a) * image[row, column, c] + a * image[row, column + 1, c]
        into[c] = (1 - b) * top + b * ((1 - a) * image[row + 1, column, c] + a * image[row + 1, column + 1, c])


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def cross(edges: Array, image: Array, room: Array, robot: Array, reach: int, floor: float) -> tuple[Array, Array]:
    """For each drawn edge, the picture's likeliest edges within `reach`: pixels outwards, and a worth from 0 to 1.

    An edge is worth most if it is sharp, runs as the drawn one does, is not in the empty `room` too, and has more of
    the `robot` (-100 to 100) inside it than outside. `floor` is what sharpness and direction alone are worth.
    """
    offsets, worths = np.zeros((len(edges), PEAKS)), np.zeros((len(edges), PEAKS))
    half = reach + SIDE
    strips, inside = np.empty((4, 2 * half + 1, 3), np.float32), np.empty(2 * half + 1, np.float32)
    slopes = np.zeros(2 * half + 1, np.float32)
    for index in range(len(edges)):
        x, y, _, nx, ny, _, kind = edges[index]
        for s in range(2 * half + 1):
            px, py = x + (s - half) * nx, y + (s - half) * ny
            for side in range(3):
                _sample(image, px - 1.3 * (side - 1) * ny, py + 1.3 * (side - 1) * nx, strips[side, s])
            _sample(room, px, py, strips[3, s])
            inside[s] = robot[
                min(max(int(py + 0.5), 0), len(robot) - 1), min(max(int(px + 0.5), 0), robot.shape[1] - 1)
            ]
        for s in range(1, 2 * half):
            total = 0.0
            for c in range(3):
                rise = 0.0
                for side in range(3):
                    rise += strips[side, s + 1, c] - strips[side, s - 1, c]
                total += rise * rise
            slopes[s] = np.sqrt(total / 3) / 6
        for s in range(SIDE, 2 * half + 1 - SIDE):
            slope = slopes[s]
            if slope < 0.25 * CLEAR or slope <= slopes[s - 1] or slope < slopes[s + 1]:
                continue
            along, new, step = 0.0, 0.0, 0.0
            for c in range(3):
                along += ((strips[2, s, c] - strips[0, s, c]) / 2.6) ** 2 / 3
                new += (strips[1, s + 1, c] - strips[1, s - 1, c] - strips[3, s + 1, c] + strips[3, s - 1, c]) ** 2 / 12
            for k in range(1, SIDE + 1):
                step += (inside[s - k] - inside[s + k]) / (150 * SIDE)
            novelty, step = min(np.sqrt(new) / slope, 1.0), min(step, 1.0) if kind == OUTLINE else 0.0
            belief = max(floor + (1 - floor) * (0.45 * novelty + 0.55 * step), 0.0)
            worth = belief * slope / (slope + CLEAR) * (slope * slope / (slope * slope + 2 * along)) ** 2
            least = worths[index].argmin()
            if worth > worths[index, least]:
                bend = slopes[s - 1] - 2 * slope + slopes[s + 1]
                offsets[index, least] = s - half + 0.5 * (slopes[s - 1] - slopes[s + 1]) / bend
                worths[index, least] = worth
    return offsets, worths


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def unexplained(drawn: Array, robot: Array, hidden: float) -> float:
    """How much of the evidence contradicts drawings (frames x pixels), with the best of several rooms for each pixel.

    `robot` is rooms x frames x pixels. A pixel that is always covered shows no room, and costs `hidden` a frame.
    """
    rooms, frames, pixels = robot.shape
    least, covered = np.full(pixels, np.int32(1 << 30)), np.ones(pixels, np.bool_)
    for room in range(rooms):
        costs = np.zeros(pixels, np.int32)
        for frame in range(frames):
            for pixel in range(pixels):
                value = np.int32(robot[room, frame, pixel])
                costs[pixel] += max(-value if drawn[frame, pixel] else value, 0)
        least = np.minimum(least, costs)
    for frame in range(frames):
        covered &= drawn[frame]
    return float(np.where(covered, np.minimum(least, hidden * frames), least).sum())
