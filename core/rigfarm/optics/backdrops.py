"""What lies behind the robots and objects in a camera with a plate, and how they are put over it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rigfarm.model import Array, Camera, Floats, Image, Link, Table, invert
from rigfarm.optics.appearance import Appearance
from rigfarm.optics.baking import laid_out
from rigfarm.optics.lens import Lens
from rigfarm.optics.photograph import commonest, resembles
from rigfarm.optics.scenery import Scenery
from rigfarm.optics.shapes import Shapes
from rigfarm.optics.srgb import relit

SOFTNESS = 0.55
"""The deviation, in pixels, of the blur that makes what is drawn no sharper than the photograph round it."""
COARSE = 160
"""Pixels across at which light is compared."""
RIM = 0.005
"""Metres over which the table's edge is rounded."""
SHADOW, SHADOW_WIDTH = 0.45, 0.04
"""The share of light that a drawn table takes from what is just beyond it, and the metres over which that fades."""
UNDERSIDE = 0.72
"""The share of their sRGB at which a drawn table's sides and legs show."""


class _Plane(NamedTuple):
    """Where each pixel of a camera meets the table's plane. All are H x W, in metres."""

    x: Array
    y: Array
    inside: Array
    """How far within the table's edge."""
    pixel: Array
    """How far the next pixel's place is."""


def backdrop(table: Table, appearance: Appearance, name: str) -> Array:
    """A camera's plate at its size, H x W x 3, under the look's light and with the look's table in it."""
    camera = appearance.cameras[name]
    photograph = _resized(appearance.plates[name], camera.width, camera.height)
    if appearance.covered or not appearance.table_in_plates:
        photograph = _with_table(photograph, table, appearance, name)
    return relit(photograph, appearance.relight)


def over_backdrop(drawn: Array, shown: Array, backdrop: Array) -> Array:
    """sRGB bytes, from those of things drawn over black and the share (H x W) of the backdrop's that is left."""
    import cv2

    layer = cv2.GaussianBlur(np.dstack([drawn, shown]).astype(np.float32), (3, 3), SOFTNESS)
    return (layer[..., :3] + layer[..., 3:] * backdrop).round().clip(0, 255).astype(np.uint8)


@lru_cache(maxsize=8)
def _resized(plate: Image, width: int, height: int) -> Array:
    import cv2

    method = cv2.INTER_AREA if plate.pixels.shape[1] > width else cv2.INTER_CUBIC
    return cv2.resize(plate.pixels, (width, height), interpolation=method)


def _with_table(plate: Array, table: Table, appearance: Appearance, name: str) -> Array:
    photograph, plane = plate.astype(np.float32), _plane(appearance.cameras[name], table)
    real = 255 * (np.array(appearance.covered) if appearance.covered else appearance.table.mean_color)
    colors = _top(appearance.top or laid_out(appearance.table, table.size, 1024), table, plane)
    unlit = np.full_like(colors, real) if appearance.covered else colors
    colors = colors * _light(unlit, photograph, plane.inside > RIM, real)
    # A rounded edge catches the light, and then turns away from it.
    colors *= np.interp(plane.inside / RIM, (0, 0.8, 1.6, 3), (0.75, 0.92, 1.06, 1)).astype(np.float32)[..., None]
    colors += _noise(photograph)[..., None]
    within = np.full(plane.x.shape, -1e3, np.float32)
    for outline in appearance.mounts.get(name, ()):
        within = np.maximum(within, _depth_in(np.array(outline, np.float32), plane.x, plane.y))
    behind = photograph if appearance.table_in_plates else _stood_in(photograph, table, appearance, name, real, within)
    picture = behind + (colors - behind) * (plane.inside / plane.pixel + 0.5).clip(0, 1)[..., None]
    # A mount may reach beyond the table's edge, and the photograph shows all of it.
    picture += (photograph - picture) * (within / RIM + 2).clip(0, 1)[..., None]
    return picture.round().clip(0, 255).astype(np.uint8)


@lru_cache(maxsize=4)
def _plane(camera: Camera, table: Table) -> _Plane:
    lens, table_from_camera = Lens(camera), _table_from(camera, table)
    matrix = (table_from_camera[:3, :3] @ np.linalg.inv(lens.pinhole.K)).astype(np.float32)
    rays, eye = lens.places() @ matrix[:, :2].T + matrix[:, 2], table_from_camera[:3, 3].astype(np.float32)
    hits = (rays[..., 2] < -1e-4) & (eye[2] > 0)
    depth = np.where(hits, eye[2] / np.maximum(-rays[..., 2], 1e-4), 0)
    x, y = (eye[axis] + rays[..., axis] * depth for axis in range(2))
    inside = np.where(hits, np.minimum(table.size[0] / 2 - np.abs(x), table.size[1] / 2 - np.abs(y)), -1e3)
    pixel = np.sqrt(sum(slope**2 for each in (x, y) for slope in np.gradient(each)) / 2)
    return _Plane(x, y, inside, pixel.clip(1e-6, 1))


def _table_from(camera: Camera, table: Table) -> Floats:
    return invert(table.link().pose.matrix) @ camera.parent_from_camera


def _top(texture: Image, table: Table, plane: _Plane) -> Array:
    """The texture at each pixel, from the two of its halvings whose texels are nearest to the pixel in size."""
    import cv2

    pixels, colors = texture.pixels, np.zeros((*plane.x.shape, 3), np.float32)
    level = np.log2(1.3 * plane.pixel * pixels.shape[1] / table.size[0]).clip(0, 5)
    near = plane.inside > -plane.pixel
    u, v = (plane.x / table.size[0] + 0.5).clip(0, 1), (0.5 - plane.y / table.size[1]).clip(0, 1)
    for index in range(6):
        (height, width), weight = pixels.shape[:2], (1 - np.abs(level - index)).clip(0, 1) * near
        if weight.any():
            seen = cv2.remap(pixels, u * width - 0.5, v * height - 0.5, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            colors += seen * weight[..., None]
        pixels = cv2.resize(pixels, (max(width // 2, 1), max(height // 2, 1)), interpolation=cv2.INTER_AREA)
    return colors


def _light(unlit: Array, photograph: Array, on_top: Array, color: Floats) -> Array:
    """The gain that gives a drawn table the light of the photographed one, carried on over what hides that."""
    import cv2

    size = COARSE, max(COARSE * unlit.shape[0] // unlit.shape[1], 1)
    real, ours, share = (
        cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (photograph, unlit, on_top.astype(np.float32))
    )
    if (whole := share > 0.99).any():
        # Each camera gives the table a colour of its own.
        own = commonest(np.random.default_rng(0).choice(real[whole], 400))
        color = own if resembles(own, color, 3.0) else color
    known = (whole & resembles(real, color)).astype(np.float32)[..., None]
    above, below = (
        sum(weight * cv2.GaussianBlur(each * known, (0, 0), width) for width, weight in ((4, 1), (12, 0.1), (36, 0.01)))
        for each in (real, ours)
    )
    return cv2.resize(np.divide(above + 0.002, below + 0.002), unlit.shape[1::-1], interpolation=cv2.INTER_LINEAR)


def _noise(photograph: Array) -> Array:
    """Noise as strong as that of a photograph's calmer half."""
    import cv2

    detail = np.abs(photograph[..., 1] - cv2.blur(photograph[..., 1], (3, 3)))
    deviation = min(1.5 * float(np.median(detail[::3, ::3])), 4.0)
    return np.random.default_rng(0).standard_normal(detail.shape, np.float32) * deviation


def _stood_in(photograph: Array, table: Table, appearance: Appearance, name: str, real: Floats, within: Array) -> Array:
    """The photograph with a table's sides, legs and shadow in it. `within` is how far into a mount each pixel is."""
    import cv2

    camera = appearance.cameras[name]
    # Where the photograph shows the same table going on, there is no edge to cast a shadow.
    shadow = SHADOW * cv2.blur(1 - resembles(photograph, real).astype(np.float32), (9, 9))
    shadow *= np.maximum(1 + np.minimum(_plane(camera, table).inside, 0) / (3 * SHADOW_WIDTH), 0) ** 3
    shadow *= (-within / SHADOW_WIDTH - 2).clip(0, 1)
    scenery, lens = Scenery(table, appearance), Lens(camera)
    parts = (scenery.bare_top, *scenery.frame)
    shapes = Shapes([Link(name=f"part_{index}", visuals=(part,)) for index, part in enumerate(parts)])
    seen = shapes.draw(np.tile(np.eye(4), (len(parts), 1, 1)), lens.pinhole, _table_from(camera, table))[1]
    colors = [(*np.multiply(part.material.color, 255 * UNDERSIDE), 1) for part in parts]
    layer = cv2.GaussianBlur(np.array([*colors, (0, 0, 0, 0)], np.float32)[lens.bend(seen, smooth=False)], (3, 3), 0.7)
    return layer[..., :3] + photograph * ((1 - shadow) * (1 - layer[..., 3]))[..., None]


def _depth_in(outline: Array, x: Array, y: Array) -> Array:
    """How far points are inside the nearest side of a convex, anticlockwise outline; negative outside it."""
    depth = np.full(x.shape, np.inf, np.float32)
    for start, way in zip(outline, np.roll(outline, -1, axis=0) - outline, strict=True):
        depth = np.minimum(depth, (way[0] * (y - start[1]) - way[1] * (x - start[0])) / np.hypot(*way))
    return depth
