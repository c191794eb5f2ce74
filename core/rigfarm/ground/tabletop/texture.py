"""The bare table from above, pieced together from every camera."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.ground.imaging import blurred, distance_to, grown, opened, scaled, spread_out, touching
from rigfarm.ground.tabletop.solids import Solid
from rigfarm.ground.tabletop.surface import Surface
from rigfarm.ground.tabletop.views import View
from rigfarm.model import Array, Floats, Image, Provenance, SceneTable, Table, Vec3, apply
from rigfarm.optics import to_linear

TEXEL, MOST_TEXELS = 0.001, 2048
COARSE = 8
"""Texels that share one projection."""
GRAIN, PATTERN = 0.005, 0.03
"""Metres: detail finer than the first comes from near views, and finer than the second is carried on where unseen."""
FEATHER = 0.015
PATCH = 0.12
DEEP_SHADE = 0.2


@dataclass(frozen=True, kw_only=True)
class Piece:
    """A picture, and the part of it that shows the table alone."""

    view: View
    pixels: Array
    clean: Array

    @classmethod
    def of_plate(cls, surface: Surface, plate: Array) -> "Piece":
        """Less what is under the robots, and whatever reaches in from beyond the table or the picture."""
        beyond = np.pad((surface.view.hidden | ~surface.top)[1:-1, 1:-1], 1, constant_values=True)
        intruders = touching(opened(surface.shade | surface.things, 5), grown(beyond, 2))
        return cls(view=surface.view, pixels=plate, clean=~grown(intruders | surface.view.hidden | ~surface.top, 7))

    @classmethod
    def of_frame(cls, surface: Surface, solids: Sequence[Solid]) -> "Piece":
        """Less objects and shadows. Specks and scratches stay."""
        view = surface.view
        dirty = view.hidden | opened(~surface.bare | (surface.darkness > DEEP_SHADE), 7)
        for solid in solids:
            dirty |= view.outline(solid.points(view.name))
        return cls(view=view, pixels=view.image, clean=~grown(dirty, 12))


@dataclass(frozen=True, kw_only=True)
class Texture:
    """A table's texture, and how it came about."""

    pixels: Array
    gains: dict[str, Vec3]
    seen: float
    """The share of it that some camera saw."""

    def on(self, table: SceneTable) -> SceneTable:
        """The table with this texture."""
        origin = Provenance(label="measured", note=f"{self.seen:.0%} of it was seen; the rest is made up to match.")
        provenance = {**table.provenance, "texture": origin}
        return table.but(texture=Image(self.pixels), gains=self.gains, provenance=provenance)


class _Canvas:
    """The table's texels."""

    def __init__(self, table: Table) -> None:
        self.texel = max(TEXEL, max(table.size) / MOST_TEXELS)
        columns, rows = (max(int(side / self.texel / COARSE), 2) for side in table.size)
        self.shape = rows * COARSE, columns * COARSE
        x, y = np.meshgrid((np.arange(columns) + 0.5) / columns - 0.5, 0.5 - (np.arange(rows) + 0.5) / rows)
        self.points = apply(table.link().pose.matrix, np.dstack([x, y, 0 * x]) * (*table.size, 0))

    def sharpness(self, piece: Piece) -> Floats:
        """In coarse cells: a piece's pixels to a metre, and zero where it does not show the bare table."""
        view = piece.view
        pixels, depths = view.project(self.points)
        ends = np.subtract(piece.clean.shape[::-1], 1)
        columns, rows = np.moveaxis(np.rint(pixels.clip(0, ends)).astype(int), -1, 0)
        shown = piece.clean[rows, columns] & ((pixels > 2) & (pixels < ends - 2)).all(axis=-1) & (depths > 0)
        rise = max(view.eye[2] - self.points[0, 0, 2], 0)
        return shown * view.focal * np.sqrt(rise / np.maximum(depths, 0.01) ** 3) * len(piece.pixels) / len(piece.clean)

    def laid(self, piece: Piece, cells: tuple[slice, slice] = (slice(None), slice(None))) -> Array:
        """The logs of a piece's colours, in the texels of some coarse cells."""
        zoom, points = len(piece.pixels) / len(piece.clean), self.points[cells]
        coarse = ((piece.view.project(points)[0] + 0.5) * zoom - 0.5).clip(-8000, 8000).astype(np.float32)
        pixels = cv2.resize(coarse, None, fx=COARSE, fy=COARSE)
        colors = cv2.remap(piece.pixels, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return cv2.log(colors.astype(np.float32) + 10)

    def coarse(self, layer: Array) -> Array:
        return scaled(layer, self.points.shape)

    def fine(self, layer: Array) -> Array:
        return cv2.resize(layer.astype(np.float32), None, fx=COARSE, fy=COARSE)

    def share(self, cells: Array, feather: float) -> Array:
        """A weight for each texel that fades towards the edge of some cells."""
        return self.fine(np.clip((distance_to(~cells) - 0.9) * COARSE * self.texel / feather, 0, 1))[..., None]


def make_texture(table: Table, plates: Sequence[Piece], frames: Sequence[Piece]) -> Texture | None:
    """Colours from the fixed cameras' plates, the finest grain from the frames of those on arms."""
    canvas = _Canvas(table)
    sharp = {id(piece): canvas.sharpness(piece) for piece in (*plates, *frames)}
    plates, frames = ([each for each in group if (sharp[id(each)] > 0).sum() > 20] for group in (plates, frames))
    sources = sorted(plates or frames, key=lambda piece: -sharp[id(piece)].sum())
    if not sources:
        return None
    logs, known = _ground(canvas, sources, [sharp[id(each)] > 0 for each in sources])
    if frames:
        logs = _with_grain(canvas, logs, frames, [sharp[id(each)] for each in frames])
    pixels = (cv2.exp(logs) - 9.5).clip(0, 255).astype(np.uint8)
    gains = _gains(canvas, pixels, [(each, sharp[id(each)] > 0) for each in (*plates, *frames)])
    return Texture(
        pixels=pixels, gains=gains, seen=float(np.any([known, *(each > 0 for each in sharp.values())], axis=0).mean())
    )


def _ground(canvas: _Canvas, pieces: Sequence[Piece], shown: Sequence[Array]) -> tuple[Array, Array]:
    """The first piece, then each next one where there is none yet, in the light of those before it."""
    logs, known = canvas.laid(pieces[0]), shown[0]
    sigma = PATTERN / canvas.texel / COARSE
    for piece, cells in zip(pieces[1:], shown[1:], strict=True):
        if (cells & ~known).sum() < 20:
            continue
        laid = canvas.laid(piece)
        have, new = canvas.coarse(logs), canvas.coarse(laid)
        if (cells & known).sum() > 20:
            laid += canvas.fine(spread_out(have - new, cells & known, sigma))
        else:
            laid += np.median(have[known], axis=0) - np.median(new[cells], axis=0)
        logs += canvas.fine(~known | cells)[..., None] * (1 - canvas.share(known, FEATHER)) * (laid - logs)
        known = known | cells
    light = canvas.fine(spread_out(canvas.coarse(logs), known, sigma))
    return light + _carried_on(canvas, logs - light, known), known


def _with_grain(canvas: _Canvas, logs: Array, pieces: Sequence[Piece], sharpness: Sequence[Floats]) -> Array:
    """The finest detail replaced by that of the nearest view. A blend of views would be blurred."""
    sigma, grain = GRAIN / canvas.texel, np.zeros(canvas.shape, np.float32)
    known = np.zeros(canvas.points.shape[:2], bool)
    for index in np.argsort([np.median(each[each > 0]) for each in sharpness]):
        cells = sharpness[index] > 0.4 / canvas.texel
        if cells.sum() < 20:
            continue
        rows, columns = (slice(each.min(), each.max() + 1) for each in np.nonzero(cells))
        texels = tuple(slice(each.start * COARSE, each.stop * COARSE) for each in (rows, columns))
        light = canvas.laid(pieces[index], (rows, columns)).mean(axis=2)
        share = canvas.share(np.pad(cells[rows, columns], 1), FEATHER / 2)[COARSE:-COARSE, COARSE:-COARSE, 0]
        grain[texels] += share * (light - blurred(light, sigma) - grain[texels])
        known |= ~grown(~cells, 1)
    if not known.any():
        return logs
    # Where no near view was, the plates' own detail stays, and made-up grain is added only as far as they are blunter.
    share, made_up = canvas.share(known, FEATHER), _carried_on(canvas, grain[..., None], known)
    finest = made_up - blurred(made_up, sigma / 3)[..., None]
    return logs + share * (blurred(logs, sigma) + made_up - logs) + (1 - share) * finest


def _carried_on(canvas: _Canvas, detail: Array, known: Array) -> Array:
    """Detail about zero, quilted where it is not known from patches of where it is, with no striking one among them."""
    room = cv2.distanceTransform(np.pad(known, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    half = int(min(PATCH / 2 / canvas.texel / COARSE, 0.6 * room.max() - 1))
    share = canvas.share(known, FEATHER)
    if half < 1:
        return share * detail
    rng, side = np.random.default_rng(0), 2 * half * COARSE
    corners = (rng.choice(np.argwhere(room > half + 1), 80) - half) * COARSE
    patches = sorted(
        (detail[y : y + side, x : x + side] for y, x in corners), key=lambda each: np.abs(each[::3, ::3]).max()
    )[:40]
    # The squares of overlapping sines add up to one, so that the contrast is the same everywhere.
    arch = np.sin(np.pi * (np.arange(side) + 0.5) / side).astype(np.float32)
    patches = [(each - each.mean(axis=(0, 1))) * np.outer(arch, arch)[..., None] for each in patches]
    quilt = np.zeros((detail.shape[0] + 2 * side, detail.shape[1] + 2 * side, detail.shape[2]), np.float32)
    for y in range(0, len(quilt) - side, side // 2):
        for x in range(0, quilt.shape[1] - side, side // 2):
            quilt[y : y + side, x : x + side] += patches[rng.integers(len(patches))]
    quilt = quilt[side // 2 :, side // 2 :][: detail.shape[0], : detail.shape[1]]
    return share * detail + np.sqrt(1 - share**2) * quilt


def _gains(canvas: _Canvas, pixels: Array, pieces: Sequence[tuple[Piece, Array]]) -> dict[str, Vec3]:
    ratios: dict[str, list[Array]] = {}
    texture = to_linear(canvas.coarse(pixels) / 255)
    for piece, cells in pieces:
        _, rows, columns = piece.view.sees(canvas.points[cells])
        colors = to_linear(scaled(piece.pixels, piece.clean.shape)[rows, columns] / 255)
        ratios.setdefault(piece.view.name, []).append((colors + 0.002) / (texture[cells] + 0.002))
    return {name: np.median(np.concatenate(each), axis=0).clip(0.01).round(3).tolist() for name, each in ratios.items()}
