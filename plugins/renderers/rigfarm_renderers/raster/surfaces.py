"""Shades triangles: sixteen fragments of a tile at a time, whichever triangles they belong to."""

import numpy as np

from rigfarm.model import Array
from rigfarm.optics import Tiles
from rigfarm.optics import lanes as v
from rigfarm.optics.lanes import Lanes, inline
from rigfarm_renderers.raster.inputs import DENSITY, DIFFUSE, GLOW, MIRROR, ROUGHNESS, VARNISH, Eye, Lamps, Surfaces
from rigfarm_renderers.raster.sampling import Triple, encode, fetch, locate, mix, mix_fields, rank, row_at, texture_at

NORMAL_OFFSET = 0.003
"""Metres by which a point is lifted off its surface, so that the surface does not shadow itself."""
STRIPS = 0.42
"""Glossy things mirror two strip lights on the ceiling. This is the sine of their angle from straight up."""
CONTACT_HEIGHT = 0.025
"""Metres over which things darken towards the table."""


@inline
def _dot(a: Triple, b: Triple) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _scaled(a: Triple, factor: Lanes) -> Triple:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def _prepare(tiles: Tiles, surfaces: Surfaces, record: np.uint32, x: float, y: float) -> None:
    """Turn a triangle's corners into planes about a pixel near it, where single precision is enough."""
    part, triangle = tiles.sources[record, 0], tiles.sources[record, 1]
    weights, corners, turn = tiles.weights[record], surfaces.corners[triangle], surfaces.rotations[part]
    planes = surfaces.planes[record]
    for k in range(3):
        if k < 2:
            a, b, c = weights[0, k], weights[1, k], weights[2, k]
        else:
            a, b, c = row_at(weights, 0, x, y), row_at(weights, 1, x, y), row_at(weights, 2, x, y)
        for attribute in range(6):
            planes[attribute, k] = a * corners[0, attribute] + b * corners[1, attribute] + c * corners[2, attribute]
        nx, ny, nz = planes[0, k], planes[1, k], planes[2, k]
        for axis in range(3):
            planes[axis, k] = turn[axis, 0] * nx + turn[axis, 1] * ny + turn[axis, 2] * nz
    planes[6, 0], planes[6, 1] = x, y
    surfaces.ready[record] = 1


@inline
def _interpolate(
    tiles: Tiles, surfaces: Surfaces, records: Lanes, pending: int, x: Lanes, y: Lanes
) -> tuple[Triple, Triple, Lanes]:
    """The normal, then openness, u and v, all over w; and the part."""
    nx = ny = nz = openness = s = t = v.spread(1.0)
    parts = v.spread(-1)
    while pending:
        lane = v.lowest_bit(pending)
        record = np.uint32(v.pick(records, lane))
        here = records == record
        pending &= ~v.which(here)
        if not surfaces.ready[record]:
            _prepare(tiles, surfaces, record, v.pick(x, lane), v.pick(y, lane))
        planes, part = surfaces.planes[record], np.uint32(tiles.sources[record, 0])
        dx, dy = x - planes[6, 0], y - planes[6, 1]
        nx, ny = v.where(here, row_at(planes, 0, dx, dy), nx), v.where(here, row_at(planes, 1, dx, dy), ny)
        nz, openness = v.where(here, row_at(planes, 2, dx, dy), nz), v.where(here, row_at(planes, 3, dx, dy), openness)
        parts = v.where(here, part, parts)
        if surfaces.materials[part, DENSITY] > 0:
            s, t = v.where(here, row_at(planes, 4, dx, dy), s), v.where(here, row_at(planes, 5, dx, dy), t)
    return (nx, ny, nz), (openness, s, t), parts


@inline
def _unshadowed(lamps: Lamps, point: Triple, normal: Triple, wanted: int) -> Lanes:
    """The share of the key light that arrives: Chebyshev's bound, from the mean and deviation of the blockers."""
    m, blockers = lamps.blockers_from_table, lamps.blockers
    x, y = point[0] + normal[0] * NORMAL_OFFSET, point[1] + normal[1] * NORMAL_OFFSET
    z = point[2] + normal[2] * NORMAL_OFFSET
    at, across, down = locate(blockers, x * m[0, 0] + z * m[0, 2] + m[0, 3], y * m[1, 1] + z * m[1, 2] + m[1, 3])
    width = blockers.shape[1]
    block = fetch(blockers, 0, (at, at + 1, at + width, at + (width + 1)), wanted)
    own = rank(z)
    below = v.greater(mix_fields(block, 0, 65535, across, down) - own, 0)
    deviation = mix_fields(block, 16, 65535, across, down) + (65000 - own) * 0.025
    bound = v.greater(deviation * deviation / (deviation * deviation + below * below) * 1.1 - 0.1, 0)
    return bound * bound * (3 - 2 * bound)


@inline
def _lamp(lamp: Array, normal: Triple, view: Triple, facing: Lanes, roughness: np.float32) -> tuple[Lanes, Lanes]:
    """A lamp's light on a matt surface, and on a mirror-coloured one (GGX, with Kelemen's visibility)."""
    towards = lamp[0], lamp[1], lamp[2]
    cosine, halfway = _dot(normal, towards), _dot(view, towards) * 2 + 2.02
    width = (roughness * roughness + lamp[4]) * (roughness * roughness + lamp[4])
    peak = v.lesser((cosine + facing) * (cosine + facing), halfway) * (width - np.float32(1)) + halfway
    lit = v.greater(cosine, 0) * lamp[3]
    return lit, lit * halfway * width / (peak * peak)


@inline
def highlight(lamp: Array, view: Triple, roughness: np.float32) -> Lanes:
    """A lamp's reflection in a level, mirror-coloured surface."""
    return _lamp(lamp, (v.spread(0.0), v.spread(0.0), v.spread(1.0)), view, view[2], roughness)[1]


@inline
def _channel(lamps: Lamps, material: Array, k: int, texel: Lanes, matt: Triple, glossy: Triple, rim: Lanes) -> Lanes:
    """`matt` and `glossy` weigh the lamps, the sky and the ground."""
    sources = lamps.tint[k], lamps.sky[k], lamps.ground[k]
    mirror = material[MIRROR + k]
    at_rim = min(mirror * np.float32(1 / VARNISH), np.float32(1))
    room = glossy[1] * sources[1] + glossy[2] * sources[2]
    reflected = glossy[0] * (sources[0] * mirror) + room * (rim * (at_rim - mirror) + mirror)
    return _dot(matt, sources) * texel * material[DIFFUSE + k] + reflected + material[GLOW + k]


@inline
def _level(surfaces: Surfaces, part: np.uint32, metres: float) -> int:
    """The level of a part's texture whose texels are about so large."""
    level, texels = 0, metres * surfaces.materials[part, DENSITY]
    while texels > 1.3 and level + 1 < surfaces.textures.shape[1]:
        level, texels = level + 1, texels / 2
    return level


@inline
def shade_surfaces(
    tiles: Tiles, surfaces: Surfaces, eye: Eye, lamps: Lamps, records: Lanes, pending: int, place: Triple
) -> Triple:
    """sRGB for the lanes named by the bits of `pending`, each at a pixel's x and y and a nearness."""
    x, y, depth = place[0], place[1], 1 / place[2]
    normal, (openness, s, t), parts = _interpolate(tiles, surfaces, records, pending, x, y)
    normal = _scaled(normal, v.inverse_sqrt(_dot(normal, normal) + 1e-12))
    ray = row_at(eye.rays, 0, x, y), row_at(eye.rays, 1, x, y), row_at(eye.rays, 2, x, y)
    point = ray[0] * depth + eye.position[0], ray[1] * depth + eye.position[1], ray[2] * depth + eye.position[2]
    view = _scaled(ray, 0 - v.inverse_sqrt(_dot(ray, ray)))
    facing = v.clamp(_dot(normal, view), 0, 1)
    openness = v.clamp(openness * depth, 0, 1)
    direct = v.lesser(openness * 1.25, 1)
    lit = v.which(_dot(normal, (lamps.key[0], lamps.key[1], lamps.key[2])) > 0) & pending
    if lit:
        direct *= _unshadowed(lamps, point, normal, lit)
    up = normal[2] * 0.5 + 0.5
    beside = v.greater(v.absolute(point[0]) - lamps.half_table[0], v.absolute(point[1]) - lamps.half_table[1])
    contact = mix(v.lesser(v.greater(beside, v.absolute(point[2])) * (0.35 / CONTACT_HEIGHT) + 0.65, 1), 1, up * up)
    # What light there is in a hollow comes from above, and not from the table.
    up, openness = mix(1, up, openness * openness * openness), openness * contact
    slant = facing * 0.75 + 0.25
    grazing = (1 - facing) * (1 - facing)
    grazing *= grazing * (1 - facing)
    reflected_up = 2 * facing * normal[2] - view[2]
    from_strip = v.absolute(v.absolute(2 * facing * normal[0] - view[0]) - STRIPS)
    overhead = v.clamp(reflected_up * 4 - 1.6, 0, 1)
    red = green = blue = v.spread(0.0)
    while pending:
        lane = v.lowest_bit(pending)
        part = np.uint32(v.pick(parts, lane))
        here, material = parts == part, surfaces.materials[part]
        pending &= ~v.which(here)
        roughness, one = material[ROUGHNESS], v.spread(1.0)
        texel = one, one, one
        if material[DENSITY] > 0:
            metres = v.pick(depth, lane) / (eye.focal * v.pick(slant, lane))
            level = surfaces.textures[part][_level(surfaces, part, metres)]
            texel = texture_at(surfaces.texels, level, s * depth, t * depth, v.which(here))
        key, key_gloss = _lamp(lamps.key, normal, view, facing, roughness)
        fill, fill_gloss = _lamp(lamps.fill, normal, view, facing, roughness)
        sky = v.clamp(reflected_up * (np.float32(0.5) / (roughness + np.float32(0.1))) + 0.5, 0, 1)
        matt = key * direct + fill * openness, up * openness, (1 - up) * openness
        narrowness = np.float32(1) / (roughness * roughness + np.float32(0.015))
        peak = narrowness * (np.float32(0.65) + narrowness * np.float32(0.025))
        strips = v.greater(1 - from_strip * narrowness, 0) * overhead * peak
        glossy = key_gloss * direct + fill_gloss * openness, (sky + strips) * openness, (1 - sky) * openness
        rim = grazing - grazing * roughness
        red = v.where(here, _channel(lamps, material, 0, texel[0], matt, glossy, rim), red)
        green = v.where(here, _channel(lamps, material, 1, texel[1], matt, glossy, rim), green)
        blue = v.where(here, _channel(lamps, material, 2, texel[2], matt, glossy, rim), blue)
    return encode(red), encode(green), encode(blue)
