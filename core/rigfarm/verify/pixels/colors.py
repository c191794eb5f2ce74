"""Any colour will do, but an object keeps its own in all views, and a display is lit when the Rollout says."""

from collections.abc import Iterator, Sequence

import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.findings import Finding, spells
from rigfarm.verify.pixels.light import compare_all
from rigfarm.verify.pixels.shots import Shot
from rigfarm.verify.pixels.views import View

LEAST_PIXELS, LEAST_SAMPLES = 6, 3
DIMMEST, BRIGHTEST = 0.4, 1.8
"""The shares of a material's sRGB at which light may show it."""
VIVID = 0.35
"""The chroma, as a share of the brightest channel, from which a colour has a hue of its own."""
SAME, CHANGED = 20, 50
"""Distances in sRGB levels."""
LARGEST_HELD = 150
"""Pixels."""
LEAST_GLOW = 20
"""Levels by which a lit display must differ from a dark one."""
LEAST_SCREEN = 30
"""Pixels. A smaller display takes too much colour from its frame."""
_CHROMA = np.exp(2j * np.pi * np.arange(3) / 3)
_WHEEL = np.exp(2j * np.pi * np.arange(12) / 12)


def camouflaged(view: View, colors: Array) -> Array:
    """Samples x labels: whether a piece shows a colour of its materials. Then a faint outline is no sign of a fault."""
    alike, tint = colors[..., 3] == 0, _tint(view, colors)
    for label, piece in view.cast.pieces.items():
        strangeness = np.empty((len(colors), len(piece.colors)))
        compare_all(colors[:, label, :3].copy(), piece.colors * tint, DIMMEST, BRIGHTEST, strangeness)
        alike[:, label] |= strangeness.min(axis=1, initial=np.inf) < 1.5
    return np.asarray(alike)


def vanished(shot: Shot) -> Iterator[Finding]:
    """Objects that for a time have the colour of what is round them. A held one has too little outline to tell."""
    view, inside, outside = shot.view, shot.colors, shot.surroundings
    seen = (inside[..., 3] >= LEAST_PIXELS) & (outside[..., 3] >= LEAST_PIXELS)
    # The many colours of a large thing, or of a part of it in a wrist camera, can add up to any.
    small = (view.areas < LARGEST_HELD) & view.camera.fixed
    gone = (
        seen & small & (np.linalg.norm(inside[..., :3] - outside[..., :3], axis=-1) < SAME) & ~camouflaged(view, inside)
    )
    for label, piece in view.cast.pieces.items():
        shown = seen[:, label] & ~gone[:, label]
        if piece.robot or piece.lit is not None or shown.sum() < LEAST_SAMPLES:
            continue
        usual = np.median(inside[shown, label, :3], axis=0)
        changed = np.linalg.norm(inside[:, label, :3] - usual, axis=-1) > CHANGED
        for first, last in spells(gone[:, label] & changed, 2 * LEAST_SAMPLES):
            yield view.finding(
                "missing", first, last, f"{piece.name} is not there: it has the colour of what is behind."
            )


def _tint(view: View, colors: Array) -> Array:
    """The colour of the light, as the robots show it."""
    seen, own = np.ones(3), np.ones(3)
    for label, piece in view.cast.pieces.items():
        if piece.robot and len(piece.colors):
            total, material = colors[:, label, 3] @ colors[:, label, :3], piece.colors.sum(axis=0) + 1
            seen, own = seen + total, own + total.sum() * material / material.sum()
    return np.asarray(seen / own)


def disagreements(colors: Sequence[tuple[View, Array]]) -> Iterator[Finding]:
    """Objects of one hue that in some view, or for some time, are over a quarter turn from how they mostly show."""
    for label, piece in colors[0][0].cast.pieces.items():
        own = _hues(piece.colors)
        if piece.robot or piece.lit is not None or abs(own.sum()) < 0.9 * max(len(own), 1):
            continue
        seen = [_hues(each[:, label, :3]) * (each[:, label, 3] >= LEAST_PIXELS) for _, each in colors]
        # Each view has one vote, however long it sees the piece, and the material breaks a tie.
        votes = np.concatenate([*(each / max(np.abs(each).sum(), LEAST_SAMPLES) for each in seen), own[:1] / 2])
        agreeing = (votes * np.conj(_WHEEL[:, None])).real > 0.7 * np.abs(votes)
        usual = np.exp(1j * np.angle(votes[agreeing[(agreeing @ np.abs(votes)).argmax()]].sum()))
        for (view, _), hues in zip(colors, seen, strict=True):
            for first, last in spells((hues * np.conj(usual)).real < -0.3, LEAST_SAMPLES):
                yield view.finding("views", first, last, f"{piece.name} has another colour than it has elsewhere.")


def _hues(colors: Array) -> Array:
    """Complex numbers of length 1, and 0 for colours that are not vivid."""
    chroma = colors @ _CHROMA
    return np.where(np.abs(chroma) > VIVID * colors.max(axis=1) + 8, chroma / (np.abs(chroma) + 1e-9), 0)


def displays(view: View, colors: Array) -> Iterator[Finding]:
    """Displays that are dark when they should be lit, or the reverse. It takes a view of both to tell."""
    for label, piece in view.cast.pieces.items():
        if piece.lit is None:
            continue
        lit, levels = piece.lit[view.cast.steps], colors[:, label, :3].max(axis=1)
        seen = (colors[:, label, 3] >= 2) & (
            view.areas[:, label] >= 0.5 * min(view.areas[:, label].max(), LEAST_SCREEN)
        )
        if min((seen & lit).sum(), (seen & ~lit).sum()) < LEAST_SAMPLES:
            continue
        bright, dark = np.quantile(levels[seen & lit], 0.8), np.quantile(levels[seen & ~lit], 0.2)
        if bright < dark + LEAST_GLOW:
            first, last = np.flatnonzero(seen)[[0, -1]]
            yield view.finding(
                "display", first, last, f"{piece.name} is no brighter when it is lit than when it is not."
            )
            continue
        share = (levels - dark) / (bright - dark)
        for wrong, problem in ((lit & (share < 0.25), "is dark"), (~lit & (share > 0.75), "is lit")):
            for first, last in spells(seen & wrong, LEAST_SAMPLES):
                yield view.finding("display", first, last, f"{piece.name} {problem} when it should not be.")
