"""The rasteriser: triangles, sixteen at a time, into tiles of 4 x 4 pixels.

Edges are tested in homogeneous coordinates, so a triangle that passes behind the camera is never cut up: the near
plane is one more test on each sample. A projection is a 4x4 matrix whose rows give `x w`, `y w`, `w` and
`nearness w`, where x and y are pixels and nearness is positive: one over the depth, for a pinhole.
"""

import numpy as np

from rigfarm.model import Array
from rigfarm.optics import lanes as v
from rigfarm.optics.lanes import Lanes, inline, kernel
from rigfarm.optics.layout import NEAR, SCENERY, Packets, Tiles

Corner = tuple[Lanes, Lanes, Lanes, Lanes]
Bounds = tuple[Lanes, Lanes, Lanes, Lanes]
OVERLAP = 1e-3
"""Pixels by which triangles grow, so that rounding opens no crack between neighbours."""
# Rows of `Tiles.setup`, after the three coefficients of each of three edges.
NEARNESS, LIMIT, LEFT, TOP, RIGHT, BOTTOM, STEPS = 9, 12, 13, 14, 15, 16, 17


@inline
def _project(corners: Array, at: int, m: Array) -> Corner:
    x, y, z = v.load(corners, at), v.load(corners, at + 16), v.load(corners, at + 32)
    return (
        x * m[0, 0] + (y * m[0, 1] + (z * m[0, 2] + m[0, 3])),
        x * m[1, 0] + (y * m[1, 1] + (z * m[1, 2] + m[1, 3])),
        x * m[2, 0] + (y * m[2, 1] + (z * m[2, 2] + m[2, 3])),
        x * m[3, 0] + (y * m[3, 1] + (z * m[3, 2] + m[3, 3])),
    )


@inline
def _extend(bounds: Bounds, x: Lanes, y: Lanes, counts: Lanes) -> Bounds:
    left, top, right, bottom = bounds
    return (
        v.where(counts, v.lesser(x, left), left),
        v.where(counts, v.lesser(y, top), top),
        v.where(counts, v.greater(x, right), right),
        v.where(counts, v.greater(y, bottom), bottom),
    )


@inline
def _extend_by_crossing(bounds: Bounds, p: Corner, q: Corner) -> Bounds:
    share = (NEAR - p[2]) / (q[2] - p[2])
    x, y = p[0] + share * (q[0] - p[0]), p[1] + share * (q[1] - p[1])
    return _extend(bounds, x * (1 / NEAR), y * (1 / NEAR), (p[2] >= NEAR) != (q[2] >= NEAR))


@inline
def _edge(p: Corner, q: Corner) -> tuple[Lanes, Lanes, Lanes]:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


@inline
def _shifted(p: Corner, x: Lanes, y: Lanes) -> Corner:
    return p[0] - x * p[2], p[1] - y * p[2], p[2], p[3]


@inline
def _set_up(corners: Array, packet: int, m: Array, tiles: Tiles) -> int:
    """Fill `tiles.setup` for one packet. The bits of the result name the triangles that may cover a sample."""
    at, setup = packet * 144, tiles.setup
    p, q, r = _project(corners, at, m), _project(corners, at + 48, m), _project(corners, at + 96, m)
    over_p, over_q, over_r = 1 / p[2], 1 / q[2], 1 / r[2]
    bounds = v.spread(1e9), v.spread(1e9), v.spread(-1e9), v.spread(-1e9)
    bounds = _extend(bounds, p[0] * over_p, p[1] * over_p, p[2] >= NEAR)
    bounds = _extend(bounds, q[0] * over_q, q[1] * over_q, q[2] >= NEAR)
    bounds = _extend(bounds, r[0] * over_r, r[1] * over_r, r[2] >= NEAR)
    cut = v.lesser(v.lesser(p[2], q[2]), r[2]) < NEAR
    if v.which(cut):
        bounds = _extend_by_crossing(_extend_by_crossing(_extend_by_crossing(bounds, p, q), q, r), r, p)
    reach = tiles.reach + OVERLAP
    left, right = v.greater(v.ceil(bounds[0] - reach), 0), v.lesser(v.floor(bounds[2] + reach), tiles.width - 1)
    top, bottom = v.greater(v.ceil(bounds[1] - reach), 0), v.lesser(v.floor(bounds[3] + reach), tiles.height - 1)
    seen = (left <= right) & (top <= bottom)
    if not v.which(seen):
        return 0
    # Measured from the triangle's own first tile, single precision is enough.
    left, top = v.floor(left * 0.25) * 4, v.floor(top * 0.25) * 4
    p, q, r = _shifted(p, left, top), _shifted(q, left, top), _shifted(r, left, top)
    edges = _edge(q, r), _edge(r, p), _edge(p, q)
    volume = edges[0][2] * p[2] + edges[1][2] * q[2] + edges[2][2] * r[2]
    scale, base = 1 / volume, v.where(cut, 0, p[3] * over_p)
    rise_p, rise_q, rise_r = p[3] - base * p[2], q[3] - base * q[2], r[3] - base * r[2]
    for k in range(3):
        a, b, c = edges[k][0] * scale, edges[k][1] * scale, edges[k][2] * scale
        v.store(setup, 48 * k, a)
        v.store(setup, 48 * k + 16, b)
        v.store(setup, 48 * k + 32, c + OVERLAP * (v.absolute(a) + v.absolute(b)))
        slope = (rise_p * edges[0][k] + rise_q * edges[1][k] + rise_r * edges[2][k]) * scale
        v.store(setup, 16 * (NEARNESS + k), slope + base if k == 2 else slope)
    # The plane of a sliver is ill-defined, so no sample may be nearer than the nearest corner.
    nearest = v.greater(v.greater(p[3] * over_p, q[3] * over_q), r[3] * over_r)
    v.store(setup, 16 * LIMIT, v.where(cut, 1 / NEAR, nearest * 1.001))
    for row, value in ((LEFT, left), (TOP, top), (RIGHT, right), (BOTTOM, bottom)):
        v.store(setup, 16 * row, value)
    # What each sample adds to the three edges and the nearness of its pixel's centre.
    for sample in range(len(tiles.offsets)):
        x, y = tiles.offsets[sample, 0], tiles.offsets[sample, 1]
        for k in range(4):
            v.store(setup, 16 * (STEPS + 4 * sample + k), v.load(setup, 48 * k) * x + v.load(setup, 48 * k + 16) * y)
    return v.which(seen & (volume < -1e-20))


@inline
def _plane(setup: Array, row: int, lane: int) -> tuple[float, float, float]:
    return setup[row, lane], setup[row + 1, lane], setup[row + 2, lane]


@inline
def _at(plane: tuple[float, float, float], x: Lanes, y: Lanes) -> Lanes:
    return x * plane[0] + (y * plane[1] + plane[2])


@inline
def _best_in_tile(edge: tuple[float, float, float], x: Lanes, y: Lanes, reach: np.float32) -> Lanes:
    return _at(edge, x + 1.5, y + 1.5) + (abs(edge[0]) + abs(edge[1])) * (reach + np.float32(1.501))


@inline
def _cover(tiles: Tiles, at: int, lane: int, centres: Corner, limit: float, label: int) -> int:
    """Test one tile's samples against a triangle's edges and nearness. The result is not zero if any took it."""
    samples, setup, taken = tiles.samples, tiles.setup, v.spread(0) != 0
    for sample in range(len(tiles.offsets)):
        k = 16 * (STEPS + 4 * sample) + lane
        nearness, before = centres[3] + v.repeat(setup, k + 48), v.load(samples, at)
        inside = v.lesser(centres[0] + v.repeat(setup, k), centres[1] + v.repeat(setup, k + 16))
        inside = v.lesser(inside, centres[2] + v.repeat(setup, k + 32))
        wins = (v.lesser(limit - nearness, inside) >= 0) & (nearness > before)
        v.store(samples, at, v.where(wins, nearness, before))
        v.store(samples, at + 16, v.where(wins, v.bits_float(v.spread(label)), v.load(samples, at + 16)))
        taken |= wins
        at += 32
    return v.which(taken)


@inline
def _fill(tiles: Tiles, lane: int, label: int, scenery: bool) -> bool:
    """Draw one triangle of `tiles.setup`, and say whether any sample took it."""
    setup, samples, columns = tiles.setup, len(tiles.offsets), tiles.touched.shape[1]
    e, f, g = _plane(setup, 0, lane), _plane(setup, 3, lane), _plane(setup, 6, lane)
    plane, limit = _plane(setup, NEARNESS, lane), setup[LIMIT, lane]
    left, top = int(setup[LEFT, lane]), int(setup[TOP, lane])
    width, height = int(setup[RIGHT, lane]) - left, int(setup[BOTTOM, lane]) - top
    tile_x, tile_y, taken = v.load(v.TILE_X, 0), v.load(v.TILE_Y, 0), 0
    for block_y in range(0, height + 1, 16):
        for block_x in range(0, width + 1, 16):
            # First the lanes are 4 x 4 tiles, to find those that the triangle reaches.
            x, y, reach = tile_x * 4 + block_x, tile_y * 4 + block_y, tiles.reach
            best = v.lesser(_best_in_tile(e, x, y, reach), _best_in_tile(f, x, y, reach))
            reached = v.which((v.lesser(best, _best_in_tile(g, x, y, reach)) >= 0) & (x <= width) & (y <= height))
            while reached:
                bit = v.lowest_bit(reached)
                reached &= reached - 1
                dx, dy = block_x + 4 * (bit & 3), block_y + (bit & 12)
                row, column = np.uint64((top + dy) >> 2), np.uint64((left + dx) >> 2)
                if tiles.kept[row, column] or (scenery and tiles.hidden[row, column]):
                    continue
                at = (np.int64(row) * columns + np.int64(column)) * samples * 32
                if not tiles.touched[row, column]:
                    tiles.touched[row, column] = 1
                    for sample in range(samples):
                        v.store(tiles.samples, at + 32 * sample, v.spread(0.0))
                x, y = tile_x + dx, tile_y + dy
                centres = _at(e, x, y), _at(f, x, y), _at(g, x, y), _at(plane, x, y)
                taken |= _cover(tiles, at, lane, centres, limit, label)
    return taken != 0


@inline
def _compose(out: Array, a: Array, b: Array, c: Array) -> None:
    for i in range(4):
        for j in range(4):
            total = 0.0
            for k in range(4):
                total += a[i, k] * (b[k, 0] * c[0, j] + b[k, 1] * c[1, j] + b[k, 2] * c[2, j] + b[k, 3] * c[3, j])
            out[i, j] = total


@inline
def _highest(m: Array, half: Array, x: float, y: float, w: float) -> float:
    """The largest value of a sum of the projection's rows over a box about the origin."""
    total = x * m[0, 3] + y * m[1, 3] + w * m[2, 3]
    for k in range(3):
        total += abs(x * m[0, k] + y * m[1, k] + w * m[2, k]) * half[k]
    return total


@inline
def _in_view(m: Array, half: Array, width: float, height: float) -> bool:
    across = min(_highest(m, half, 1.0, 0.0, 1.0), _highest(m, half, -1.0, 0.0, width))
    down = min(_highest(m, half, 0.0, 1.0, 1.0), _highest(m, half, 0.0, -1.0, height))
    return min(across, down) >= 0 and _highest(m, half, 0.0, 0.0, 1.0) >= NEAR


@inline
def _tile_at(pixel: float, count: int) -> int:
    return int(min(max(pixel / 4, 0.0), count - 1.0))


@inline
def _rectangle(m: Array, half: Array, tiles: Tiles, margin: float) -> tuple[int, int, int, int]:
    """The first and last row, and column, of the tiles within a margin in pixels of a box about the origin."""
    rows, columns = tiles.kept.shape
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for corner in range(8):
        a, b, c = half[0] * ((corner & 1) * 2 - 1), half[1] * ((corner & 2) - 1), half[2] * ((corner & 4) // 2 - 1)
        w = m[2, 0] * a + m[2, 1] * b + m[2, 2] * c + m[2, 3]
        if w < NEAR:
            return 0, rows - 1, 0, columns - 1
        x = (m[0, 0] * a + m[0, 1] * b + m[0, 2] * c + m[0, 3]) / w
        y = (m[1, 0] * a + m[1, 1] * b + m[1, 2] * c + m[1, 3]) / w
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    first, last = _tile_at(top - margin, rows), _tile_at(bottom + margin, rows)
    return first, last, _tile_at(left - margin, columns), _tile_at(right + margin, columns)


@inline
def _all_marked(marks: Array, rectangle: tuple[int, int, int, int]) -> bool:
    for row in range(rectangle[0], rectangle[1] + 1):
        for column in range(rectangle[2], rectangle[3] + 1):
            if not marks[row, column]:
                return False
    return True


@kernel
def release(packets: Packets, parts: Array, world_from_link: Array, projection: Array, tiles: Tiles) -> None:
    """Stop keeping the tiles that the parts of these indices may reach."""
    m = tiles.matrix
    for part in parts:
        _compose(m, projection, world_from_link[packets.links[part]], packets.link_from_part[part])
        if _in_view(m, packets.half_sizes[part], float(tiles.width), float(tiles.height)):
            top, bottom, left, right = _rectangle(m, packets.half_sizes[part], tiles, 1.0)
            for row in range(top, bottom + 1):
                marks = tiles.kept[row, left : right + 1]
                for column in range(len(marks)):
                    marks[column] = 0


@kernel
def find_disturbed(
    packets: Packets, world_from_link: Array, projection: Array, tiles: Tiles, margin: float, disturbed: Array
) -> None:
    """Say for each part whether a tile that is not kept lies within a margin of it, in pixels."""
    m = tiles.matrix
    for part in range(len(disturbed)):
        _compose(m, projection, world_from_link[packets.links[part]], packets.link_from_part[part])
        disturbed[part] = not _all_marked(tiles.kept, _rectangle(m, packets.half_sizes[part], tiles, margin))


@kernel
def rasterize(
    packets: Packets, roles: Array, world_from_link: Array, projection: Array, error_per_w: float, tiles: Tiles
) -> int:
    """Draw every part whose role is not zero, in the tiles that are not kept. Returns the number of records written."""
    m, count = tiles.matrix, 0
    for row in range(tiles.touched.shape[0]):
        touched, kept = tiles.touched[row], tiles.kept[row]
        for column in range(len(touched)):
            touched[column] &= kept[column]
    for part in range(len(roles)):
        if not roles[part]:
            continue
        link, half = packets.links[part], packets.half_sizes[part]
        _compose(m, projection, world_from_link[link], packets.link_from_part[part])
        if not _in_view(m, half, float(tiles.width), float(tiles.height)):
            continue
        if _all_marked(tiles.kept, _rectangle(m, half, tiles, 1.0)):
            continue
        allowed, level = -_highest(m, half, 0.0, 0.0, -1.0) * error_per_w, 0
        if max(half[0], half[1], half[2]) < min(allowed, packets.errors[-1]):
            continue
        while level + 1 < len(packets.errors) and packets.errors[level + 1] <= allowed:
            level += 1
        for packet in range(packets.spans[part, level, 0], packets.spans[part, level, 1]):
            pending = _set_up(packets.corners, packet, m, tiles)
            while pending:
                lane = v.lowest_bit(pending)
                pending &= pending - 1
                recorded = count < len(tiles.sources)
                if _fill(tiles, lane, count if recorded else link, roles[part] == SCENERY) and recorded:
                    _record(tiles, count, lane)
                    tiles.sources[count, 0], tiles.sources[count, 1] = part, packet * 16 + lane
                    count += 1
    return count


@inline
def _record(tiles: Tiles, index: int, lane: int) -> None:
    left, top = np.float64(tiles.setup[LEFT, lane]), np.float64(tiles.setup[TOP, lane])
    for k in range(3):
        a, b, c = _plane(tiles.setup, 3 * k, lane)
        tiles.weights[index, k, 0], tiles.weights[index, k, 1] = a, b
        tiles.weights[index, k, 2] = c - OVERLAP * (abs(a) + abs(b)) - np.float64(a) * left - np.float64(b) * top


@kernel
def untile(tiles: Tiles, depth: Array, labels: Array) -> None:
    """The first sample of each pixel as images, whose sides are multiples of four."""
    rows, columns = tiles.touched.shape
    for row in range(rows):
        for column in range(columns):
            distance, label = v.spread(np.inf), v.spread(-1)
            if tiles.touched[row, column]:
                at = (row * columns + column) * len(tiles.offsets) * 32
                nearness = v.load(tiles.samples, at)
                distance, label = 1 / nearness, v.where(nearness > 0, v.float_bits(v.load(tiles.samples, at + 16)), -1)
            v.store_tile(depth, (row * columns * 4 + column) * 4, columns * 4, distance)
            v.store_tile(labels, (row * columns * 4 + column) * 4, columns * 4, label)
