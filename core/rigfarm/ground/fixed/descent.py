"""The search's inner loop: how badly a robot of balls fits its masks, for thousands of camera poses at once."""

import numba
import numpy as np

from rigfarm.model import Array

NEAR = 0.03
SOFTNESS = 0.04
"""Errors above this share of the mask's size count less and less."""


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def _add(system: Array, ball: Array, pivot: Array, gx: float, gy: float, grow: float, miss: float, w: float) -> None:
    """One residual, which rises by (gx, gy) with the ball's place in the picture and by `grow` with its radius."""
    x, y, z, radius = ball[0], ball[1], ball[2], ball[3]
    ax, ay, az = gx / z, gy / z, -(gx * x + gy * y + grow * radius) / (z * z)
    x, y, z = x - pivot[0], y - pivot[1], z - pivot[2]
    row = (y * az - z * ay, z * ax - x * az, x * ay - y * ax, ax * pivot[2], ay * pivot[2], az * pivot[2], miss)
    for i in range(6):
        for j in range(7):
            system[i, j] += w * row[i] * row[j]


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def linearise(
    camera_from_world: Array,
    pivots: Array,
    balls: Array,
    fields: Array,
    points: Array,
    K: Array,
    size: float,
    straying: float,
) -> tuple[Array, Array, Array]:
    """For each pose: the cost, the normal equations (6 x 7), and the mean depth of the balls in view.

    A ball in view should lie within the mask, and each of the mask's points within a ball. So what is out of view costs
    nothing. The unknowns are a turn about the pivot, and a shift in units of the pivot's depth. `balls` is frames x
    balls x (x, y, z, radius, weight); `fields` holds each mask's signed distance and its gradient; `points` are in
    pixels. A point that is more than `straying` sizes from every ball may be of something else, and pulls less.
    """
    count, (frames, ball_count, _) = len(camera_from_world), balls.shape
    costs, systems, depths = np.zeros(count), np.zeros((count, 6, 7)), np.zeros(count)
    seen, system = np.empty((ball_count, 4)), np.empty((6, 7))
    us, vs, rs = np.empty(ball_count, np.float32), np.empty(ball_count, np.float32), np.empty(ball_count, np.float32)
    gaps = np.empty(ball_count, np.float32)
    fx, fy, soft, stray = K[0, 0], K[1, 1], SOFTNESS * size, straying * size
    for pose in range(count):
        m, pivot, depth, weight = camera_from_world[pose], pivots[pose], 0.0, 0.0
        for frame in range(frames):
            system[:] = 0.0
            cost, shown = 0.0, 0
            for index in range(ball_count):
                ball = balls[frame, index]
                for i in range(3):
                    seen[shown, i] = m[i, 0] * ball[0] + m[i, 1] * ball[1] + m[i, 2] * ball[2] + m[i, 3]
                z, seen[shown, 3] = seen[shown, 2], ball[3]
                if z < NEAR:
                    continue
                u, v, r = fx * seen[shown, 0] / z + K[0, 2], fy * seen[shown, 1] / z + K[1, 2], fx * ball[3] / z
                x, y = min(max(u, 0.0), fields.shape[2] - 1.0), min(max(v, 0.0), fields.shape[1] - 1.0)
                beyond = np.sqrt((u - x) ** 2 + (v - y) ** 2)
                if beyond > r + size:
                    continue
                us[shown], vs[shown], rs[shown] = u, v, r
                column, row = int(x + 0.5), int(y + 0.5)
                field = fields[frame, row, column]
                gx, gy = np.float64(field[1]), np.float64(field[2])
                miss = field[0] + gx * (x - column) + gy * (y - row) + r - beyond
                if beyond < r:
                    depth, weight = depth + z, weight + 1
                    if miss > 0:
                        share = min((r - beyond) * 2 / size, 1.0) * 0.25 * ball[4]
                        if beyond > 0:
                            gx, gy = (gx + (x - u) / beyond) / 2, (gy + (y - v) / beyond) / 2
                        root = np.sqrt(miss * miss + soft * soft)
                        cost += share * (root - soft)
                        _add(system, seen[shown], pivot, fx * gx, fy * gy, fx, miss, share / root)
                shown += 1
            share = 1 / points.shape[1]
            for point in points[frame]:
                for index in range(shown):
                    du, dv = us[index] - point[0], vs[index] - point[1]
                    gaps[index] = np.sqrt(du * du + dv * dv) - rs[index]
                best, miss = -1, 4 * size
                for index in range(shown):
                    if gaps[index] < miss:
                        best, miss = index, gaps[index]
                if miss > 0:
                    root = np.sqrt(miss * miss + soft * soft)
                    cost += share * stray * np.log1p((root - soft) / stray)
                    root *= 1 + (root - soft) / stray
                    if best >= 0:
                        away = miss + rs[best]
                        gx, gy = (us[best] - point[0]) / away, (vs[best] - point[1]) / away
                        _add(system, seen[best], pivot, fx * gx, fy * gy, -fx, miss, share / root)
            # A frame that fits badly may be a bad still.
            costs[pose] += np.log1p(cost / soft)
            for i in range(6):
                for j in range(7):
                    systems[pose, i, j] += system[i, j] * soft / (1 + cost / soft) / frames
        depths[pose] = depth / weight if weight else pivot[2]
    return costs, systems, depths
