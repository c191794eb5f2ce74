"""From fitted solids to a Scene's objects: their colours, kinds and names, and their spread over episodes."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from rigfarm.ground.imaging import grown, lit_color
from rigfarm.ground.tabletop.sightings import Sighting
from rigfarm.ground.tabletop.silhouettes import Witness
from rigfarm.ground.tabletop.solids import YAW, Solid
from rigfarm.model import Array, Floats, Provenance, SceneCamera, SceneObject, SceneTable
from rigfarm.model.likeness import color_word
from rigfarm.optics import to_linear, to_srgb

FOODS = {
    "orange": ("orange",),
    "lemon": ("yellow",),
    "apple": ("red", "green", "yellow"),
    "roll": ("brown",),
    "bun": ("brown",),
}
"""The colours that each comes in. The name of one that comes in a single colour needs none."""
MISCOLORED = 4.0
"""Nats that it costs a kind to have other colours than were seen."""
TOP_LIGHT = 1.5
"""How much more light an object's top gets than the robot's surfaces, which are mostly upright."""
TWO_COLORS = 0.2
TWINS = 0.13
"""The share by which objects of one kind may differ in size and be taken for the same make."""
MOST_UNLIKE = 1.0
LEAST_SPREAD = 0.005


def described(sighting: Sighting, cameras: Mapping[str, SceneCamera], table: SceneTable) -> SceneObject:
    """An object, named by its colour and kind."""
    color, base_color = _colors(sighting, cameras)
    solid, kind = _nearest(sighting, color, two_colored=base_color is not None)
    (length, width, height), yaw = solid.size, solid.guess[YAW]
    if width > length:
        length, width, yaw = width, length, yaw + math.pi / 2
    return SceneObject(
        name=_name(kind, color_word(color.tolist())),
        kind=kind,
        position=solid.foot.round(4).tolist(),
        yaw=None if solid.form.round else round(math.remainder(yaw, math.pi), 3),
        size=np.round([length, width, height], 4).tolist(),
        color=color.round(3).tolist(),
        base_color=None if base_color is None else base_color.round(3).tolist(),
        provenance=_origins(sighting, table),
    )


def _name(kind: str, color: str) -> str:
    if kind in FOODS and color not in FOODS[kind]:
        return f"{color}_object"
    return kind if len(FOODS.get(kind, ())) == 1 else f"{color}_{kind}"


def _colors(sighting: Sighting, cameras: Mapping[str, SceneCamera]) -> tuple[Floats, Floats | None]:
    """Its most telling colour, and another where its lower part has one, as a material would have them."""
    witness = max(sighting.witnesses, key=lambda each: (each.view.camera.fixed, _own(each, sighting.solid).sum()))
    own, image = _own(witness, sighting.solid), witness.view.image
    if not own.any():
        return np.full(3, 0.5), None
    light = to_linear(image[own] / 255)
    if response := cameras[witness.view.name].response:
        light = (light - response.black).clip(0) / (TOP_LIGHT * np.maximum(response.gain, 0.01))
    colors = to_srgb(light / np.maximum(light.max(axis=1, keepdims=True), 1))
    chroma = np.ptp(colors, axis=1)
    vivid = chroma > max(0.6 * np.quantile(chroma, 0.9), 0.15)
    if vivid.mean() < 0.1:
        return lit_color(colors), None
    rows, plain = np.nonzero(own)[0], chroma < 0.4 * np.median(chroma[vivid])
    upright = np.diff(witness.view.project(np.array([sighting.solid.middle, sighting.solid.foot]))[0][:, 1])[0] > 0
    below = plain.mean() > TWO_COLORS and (rows[plain].mean() > rows[vivid].mean()) == upright
    return lit_color(colors[vivid]), lit_color(colors[plain]) if below else None


def _own(witness: Witness, solid: Solid) -> Array:
    inside = witness.view.outline(solid.points(witness.view.name))
    return ~grown(~inside, 1.5) & ~witness.view.hidden & ~witness.surface.bare


def _nearest(sighting: Sighting, color: Floats, two_colored: bool) -> tuple[Solid, str]:
    """The likeliest of the library's objects, by outline, size and colours."""
    options = []
    for solid in (sighting.solid, *sighting.rivals):
        fit = solid.merit + solid.form.surprise(solid.size[None])[0]
        for kind, unlike in zip(solid.form.kinds, solid.form.unlikeness(solid.size[None])[:, 0], strict=True):
            plain = MISCOLORED * (two_colored and kind not in ("button", "cup", "bottle"))
            food = MISCOLORED * (color_word(color.tolist()) not in FOODS[kind]) - 0.5 if kind in FOODS else 0
            options.append((fit - min(unlike, 3 + 0.2 * unlike) - plain - 2 * food, solid, kind))
    return max(options, key=lambda option: option[0])[1:]


def _origins(sighting: Sighting, table: SceneTable) -> dict[str, Provenance]:
    views, solid, level = [each.view for each in sighting.witnesses], sighting.solid, table.provenance["height"]
    doubts = {view.name: view.doubt for view in views}
    slope = float(np.mean([np.linalg.norm((view.eye - solid.foot)[:2]) / (view.eye - solid.foot)[2] for view in views]))
    share = 0.05 if len(doubts) > 1 else 0.12
    error = math.hypot(sum(each**-2 for each in doubts.values()) ** -0.5, share * solid.size.max())
    note = f"To its outline in {', '.join(doubts)}."
    sd = math.hypot(error, slope * level.uncertainty.get("m", 0))
    position = Provenance(label="fitted", note=note, uncertainty={"m": round(sd, 4)})
    size = Provenance(label="fitted", note=note, uncertainty={"m": round(share * solid.size.max() + 0.001, 4)})
    if level.label == "assumed":
        most = round(2 * error + slope * np.abs(level.range.get("m", 0)).max(), 3)
        position = Provenance(
            label="assumed", note=f"{note} It rests on the table's assumed height.", range={"m": (-most, most)}
        )
    return {
        "position": position,
        "size": size,
        "color": Provenance(label="measured", note="Of its better lit half."),
        "kind": Provenance(
            label="assumed", note="The nearest in the library. An outline does not show what is hollow."
        ),
    }


def merged(episodes: Sequence[Sequence[SceneObject]]) -> list[SceneObject]:
    """The first episode's objects, each with where its like stood in the others."""
    tracks = [[thing] for thing in episodes[0]]
    for things in (each for each in episodes[1:] if each and tracks):
        costs = np.array([[_unlikeness(track[0], thing) for thing in things] for track in tracks])
        # Of two that look the same, each is taken to have stayed on its side.
        gaps = np.array([[math.dist(track[0].position, thing.position) for thing in things] for track in tracks])
        for row, column in zip(*linear_sum_assignment(np.minimum(costs, 2 * MOST_UNLIKE) + gaps), strict=True):
            if costs[row, column] < MOST_UNLIKE:
                tracks[row].append(things[column])
    return _named(_with_twins([_spread(track) for track in tracks]))


def _unlikeness(a: SceneObject, b: SceneObject) -> float:
    return float(2 * np.abs(np.subtract(a.color, b.color)).max() + np.abs(np.log(np.divide(a.size, b.size))).mean())


def _spread(track: Sequence[SceneObject]) -> SceneObject:
    """Even spreads with the mean and the variance of what was seen."""
    first = track[0]
    if len(track) == 1:
        return first
    places, yaw, turn = np.array([each.position for each in track]), first.yaw, 0.0
    if first.yaw is not None:
        period = math.pi / (2 if first.size[0] < 1.2 * first.size[1] else 1)
        turns = [math.remainder(each.yaw - first.yaw, period) for each in track if each.yaw is not None]
        yaw, turn = round(first.yaw + float(np.mean(turns)), 3), math.sqrt(3) * np.std(turns, ddof=len(turns) > 1)
    x, y, _ = np.maximum(math.sqrt(3) * places.std(axis=0, ddof=1), LEAST_SPREAD)
    errors = {"m": round(float(max(x, y) / math.sqrt(2 * len(track) - 2)), 4)}
    origin = Provenance(label="fitted", note=f"To where it stood in {len(track)} episodes.", uncertainty=errors)
    return first.but(
        position=places.mean(axis=0).round(4).tolist(),
        yaw=yaw,
        size=np.median([each.size for each in track], axis=0).round(4).tolist(),
        spread=np.round([x, y, min(turn, math.pi / 2)], 4).tolist(),
        provenance={**first.provenance, "spread": origin},
    )


def _with_twins(things: Sequence[SceneObject]) -> list[SceneObject]:
    """Objects of one make get one size, which is both nearer the truth and lets cups nest."""

    def size(thing: SceneObject) -> list[float]:
        sizes = np.array([each.size for each in things if each.kind == thing.kind])
        alike = np.abs(sizes[:, None] - sizes).max(axis=2) < TWINS * sizes.max(axis=1)
        groups = connected_components(alike, directed=False)[1]
        return list(sizes[groups == groups[(sizes == thing.size).all(axis=1).argmax()]].mean(axis=0).round(4))

    return [thing.but(size=size(thing)) for thing in things]


def _named(things: Sequence[SceneObject]) -> list[SceneObject]:
    """By name. Those that share one are numbered from the world's +y to its -y."""
    counts, taken, named = Counter(each.name for each in things), Counter[str](), []
    for thing in sorted(things, key=lambda each: (each.name, -each.position[1])):
        taken[thing.name] += 1
        named.append(thing.but(name=f"{thing.name}_{taken[thing.name]}") if counts[thing.name] > 1 else thing)
    return named
