"""From a look to an appearance: every random choice about pixels is made here."""

import colorsys
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from rigfarm.errors import InputError
from rigfarm.model import (
    Camera,
    EpisodeModel,
    Floats,
    Scene,
    Vec3,
    apply,
    invert,
    random_stream,
    transform,
)
from rigfarm.model.scene_lamp import SceneLamp
from rigfarm.optics import room
from rigfarm.optics.appearance import Appearance, CameraOffset, Finish, Lighting, Pattern, rounded
from rigfarm.optics.look import Look
from rigfarm.optics.room import paint
from rigfarm.optics.vocabulary import Target
from rigfarm.optics.wishes import lamp_at, wished_finish, wished_lighting
from rigfarm.optics.wording import Wish, read_words
from rigfarm.optics.workcell import Workcell

FIXED_OFFSET = (0.01, np.radians(1.0))
CARRIED_OFFSET = (0.002, np.radians(0.7))
"""The most that `random` moves a camera along, and turns it about, each of its axes."""
LABORATORY = SceneLamp(azimuth=0.6, elevation=1.2, softness=0.2, share=0.42)
"""The diffuse light that is assumed where a Scene knows of no lamp."""


class _Style(NamedTuple):
    table: Finish
    floor: Finish
    wall: Finish
    palette: list[Vec3]
    """The furniture's colours. Without any, the room is bare."""
    lighting: Lighting


def draw_appearance(look: Look, model: EpisodeModel, scene: Scene | None, seed: int) -> Appearance:
    """The appearance of the attempt with this seed. Words of the look that are not understood change nothing."""
    if "real" in look.words and scene is None:
        raise InputError('--look: "real" needs --scene, which `rigfarm calibrate` makes.')
    rng, wishes = random_stream(seed, "look"), read_words(look.text).wishes
    cell = Workcell(model.rig, scene) if scene and "real" in look.words else None
    cameras, plates = model.rig.cameras, cell.plates if cell else {}
    varied = "random" in look.words or not look.words
    style = _random_style(rng, wishes.get("table")) if varied else _plain_style()
    real = _real_style(cell) if cell and plates else None
    if real:
        style = real._replace(table=style.table, lighting=style.lighting) if varied else real
    style = _as_wished(style, wishes, int(random_stream(seed, "words").integers(2**31)) if varied else 0)
    # A photograph holds its camera still.
    moved = [name for name in sorted(cameras) if "random" in look.words and name not in plates]
    offsets = {name: _offset(rng, cameras[name]) for name in moved}
    half = _clearance(model) + room.FURNITURE_DEPTH + (rng.uniform(0, 0.8, 2) if varied and not real else 0.4)
    # The real room does not change from one episode to the next.
    furnisher = random_stream(0, "room") if real else rng
    furniture = room.furniture(furnisher, half, style.palette) if style.palette else []
    appearance = Appearance(
        look=str(look),
        cameras={name: _moved(each, offsets[name]) if name in offsets else each for name, each in cameras.items()},
        offsets=offsets,
        table=style.table,
        room=(*room.shell(half, style.floor, style.wall), *furniture),
        legs=tuple(room.legs(model.rig.table, Finish(color=(style.palette or [(0.3, 0.3, 0.3)])[0], roughness=0.4))),
        lighting=style.lighting,
    )
    return _in_workcell(appearance, cell, real or style, varied or "table" in wishes) if cell else appearance


def _in_workcell(appearance: Appearance, cell: Workcell, real: _Style, other_top: bool) -> Appearance:
    """The appearance with all that the Scene has photographed, brought from the light of `real` into its own."""
    lighting, surroundings = appearance.lighting, cell.surroundings()
    exposure = lighting.level / real.lighting.level
    return appearance.but(
        table=_exposed_like(appearance.table, real.table) if other_top else appearance.table,
        top=None if other_top else cell.top,
        room=() if surroundings else appearance.room,
        surroundings=surroundings,
        plates=cell.plates,
        relight=rounded(lighting.tint * exposure),
        table_in_plates=cell.table_known,
        covered=rounded(real.table.mean_color) if other_top else None,
        mounts={name: table.mounts for name, table in cell.tables.items() if table.mounts},
        grades=cell.grades(exposure),
        hands=cell.hands,
    )


def _as_wished(style: _Style, wishes: Mapping[Target, Wish], seed: int) -> _Style:
    def finish(target: Target, otherwise: Finish, scale: float) -> Finish:
        return wished_finish(wishes[target], otherwise, seed, scale) if target in wishes else otherwise

    return style._replace(
        table=finish("table", style.table, 1),
        floor=finish("floor", style.floor, 2),
        wall=finish("walls", style.wall, 2.5),
        lighting=wished_lighting(wishes["light"], style.lighting) if "light" in wishes else style.lighting,
    )


def _offset(rng: Generator, camera: Camera) -> CameraOffset:
    shift, turn = FIXED_OFFSET if camera.fixed else CARRIED_OFFSET
    return CameraOffset(xyz=rounded(rng.uniform(-shift, shift, 3)), rotation=rounded(rng.uniform(-turn, turn, 3)))


def _moved(camera: Camera, offset: CameraOffset) -> Camera:
    nominal_from_moved = transform(offset.xyz, Rotation.from_rotvec(offset.rotation).as_matrix())
    return camera.but(parent_from_camera=(camera.parent_from_camera @ nominal_from_moved).tolist())


def _clearance(model: EpisodeModel) -> Floats:
    """Half the sides of the floor that is kept free round the table, the robots and the cameras."""
    rig = model.rig
    bases = [link.pose.xyz for link in rig.links if link.name in {arm.base for arm in rig.arms}]
    eyes = [np.array(camera.parent_from_camera)[:3, 3] for camera in rig.cameras.values() if camera.fixed]
    points = np.abs(apply(invert(rig.table.link().pose.matrix), np.array([*bases, *eyes]))[:, :2])
    return np.maximum(points.max(axis=0), np.multiply(rig.table.size, 0.5)) + 0.7


def _plain_style() -> _Style:
    return _Style(
        table=Finish(color=(0.72, 0.66, 0.56)),
        floor=Finish(color=(0.45, 0.45, 0.46)),
        wall=Finish(color=(0.8, 0.8, 0.79)),
        palette=[],
        lighting=Lighting(key=lamp_at(2.2, 1.05, 0.55), fill=lamp_at(-1.9, 0.5, 0.15), ambient=0.45),
    )


def _random_style(rng: Generator, wish: Wish | None) -> _Style:
    tables: list[Pattern] = ["wood", "wood", "cloth", "stone", "laminate"]
    floors: list[Pattern] = ["wood", "tiles", "tiles", "stone", "cloth"]
    floor = _finish(rng, floors[rng.integers(len(floors))])
    table = _finish(rng, tables[rng.integers(len(tables))])
    return _Style(
        table=table,
        floor=floor.but(period=2 * floor.period, color=_duller(floor.color), accent=_duller(floor.accent)),
        wall=_plaster(paint(rng, 0.25, 0.6, 0.88)),
        palette=[paint(rng, 0.1, 0.15, 0.85), *(paint(rng, 0.7, 0.25, 0.9) for _ in range(4)), (0.66, 0.52, 0.36)],
        lighting=_random_lighting(rng, wished_finish(wish, table, 0) if wish else table),
    )


def _plaster(color: Vec3) -> Finish:
    return Finish(pattern="laminate", color=color, accent=rounded(np.multiply(color, 0.85)), period=1.9, roughness=0.9)


def _exposed_like(finish: Finish, real: Finish) -> Finish:
    """A finish that is brought halfway to the brightness of one in a photograph."""
    gain = np.clip(np.sqrt(np.mean(real.color) / max(float(np.mean(finish.color)), 1e-3)), 0.72, 1)
    motif = finish.motif and finish.motif.but(color=rounded(gain * np.array(finish.motif.color)))
    color, accent = gain * np.array([finish.color, finish.accent])
    return finish.but(color=rounded(color), accent=rounded(accent), motif=motif)


def _duller(color: Vec3) -> Vec3:
    return rounded(np.multiply(color, 0.55) + 0.45 * np.mean(color))


def _random_lighting(rng: Generator, table: Finish) -> Lighting:
    azimuth, elevation = rng.uniform(-np.pi, np.pi), np.radians(rng.uniform(42, 80))
    # As a camera's own exposure would, make up in part for a dark table.
    exposure = rng.uniform(0.85, 1.15) * float(np.clip((0.75 / max(float(np.mean(table.color)), 0.1)) ** 0.6, 1, 1.4))
    direct = rng.uniform(0.35, 0.62)
    return Lighting(
        key=lamp_at(azimuth, elevation, exposure * direct / np.sin(elevation), rng.uniform(0.04, 0.16)),
        fill=lamp_at(
            azimuth + rng.uniform(2, 4.3), np.radians(rng.uniform(15, 45)), exposure * rng.uniform(0.08, 0.25)
        ),
        ambient=round(exposure * (0.92 - direct), 3),
        kelvin=round(1e6 / rng.uniform(125, 205)),
    )


def _finish(rng: Generator, pattern: Pattern) -> Finish:
    if pattern == "wood":
        value = rng.uniform(0.48, 0.88)
        color = rounded(colorsys.hsv_to_rgb(0.04 + 0.065 * value, rng.uniform(0.58, 0.8) - 0.48 * value, value))
        accent = np.multiply(color, (0.76, 0.68, 0.6))
    else:
        color = paint(rng, {"cloth": 0.5, "laminate": 0.35}.get(pattern, 0.14), 0.36, 0.88)
        accent = np.multiply(color, rng.uniform(0.78, 0.9) if pattern == "laminate" else rng.uniform(0.55, 0.75))
    return Finish(
        pattern=pattern,
        color=color,
        accent=rounded(accent),
        period=round(rng.uniform(0.45, 0.6) if pattern == "cloth" else rng.uniform(0.7, 0.95), 3),
        angle=round(np.pi / 2 * int(rng.integers(2)), 4),
        roughness=0.95 if pattern == "cloth" else round(rng.uniform(0.35, 0.65), 3),
        seed=int(rng.integers(2**31)),
    )


def _real_style(cell: Workcell) -> _Style:
    """A room and a table in the photographs' colours, under the real light."""
    pixels = np.concatenate([plate.pixels[::8, ::8].reshape(-1, 3) for plate in cell.plates.values()]) / 255
    bands = np.array_split(pixels[np.argsort(pixels.sum(axis=1), kind="stable")], min(5, len(pixels)))
    palette = [rounded(np.median(band, axis=0)) for band in bands]
    middle, floor = np.median(pixels, axis=0), np.array(palette[len(palette) // 3])
    unseen = Finish(pattern="laminate", color=rounded(middle), accent=rounded(0.88 * middle), period=0.8)
    return _Style(
        table=cell.finish or unseen,
        floor=Finish(pattern="laminate", color=rounded(floor), accent=rounded(0.8 * floor), period=1.6),
        wall=_plaster(palette[-len(palette) // 3]),
        palette=palette,
        lighting=_real_lighting(cell.lamp or LABORATORY),
    )


def _real_lighting(lamp: SceneLamp) -> Lighting:
    """Light that comes to 1 on the table, since photographs are drawn as they are."""
    key = lamp_at(lamp.azimuth, lamp.elevation, lamp.share / np.sin(lamp.elevation), lamp.softness)
    fill = lamp_at(lamp.azimuth + 3.3, 0.5, 0.28 * (1 - lamp.share))
    return Lighting(key=key, fill=fill, ambient=round(1 - lamp.share - fill.strength * fill.direction[2], 3))
