"""`corrections.yaml`: a grounder's changes to a scene's objects, and the provenance that they then have."""

from typing import Any

import cv2
import numpy as np
from pydantic import Field

from rigfarm.author.roles.real_objects import shown_camera
from rigfarm.errors import InputError, suggest
from rigfarm.model import TABLE, WORLD, Data, Name, Provenance, Scene, SceneObject, Vec2, apply, invert, validate
from rigfarm.model.objects.spec import Color, Length
from rigfarm.model.reading import parse_yaml

FILE = "corrections.yaml"
PLACE_DOUBT, SIZE_DOUBT = 0.02, 0.25
"""Of what was judged by eye: metres, and a share of the longest edge."""


class Foot(Data):
    """Where the middle of an object's footprint is in a picture."""

    camera: str
    pixel: Vec2


class Correction(Data):
    """Of one object. What is left out stays."""

    was: str | None = None
    """None for an object that calibration missed."""
    why: str = Field(min_length=1, max_length=300)
    remove: bool = False
    name: Name | None = None
    kind: str | None = None
    color: Color | None = None
    size: tuple[Length, Length, Length] | None = None
    foot: Foot | None = None


class CorrectionsFile(Data):
    """The file."""

    objects: tuple[Correction, ...] = Field(max_length=64)


def corrected(scene: Scene, text: str, model: str | None) -> tuple[SceneObject, ...]:
    """The scene's objects as the file has them. What an agent changed is assumed, never measured or fitted."""
    found = {each.name: each for each in scene.objects}
    objects: dict[str | int, SceneObject | None] = {each.name: each for each in scene.objects}
    seen: set[str] = set()
    for index, each in enumerate(validate(CorrectionsFile, parse_yaml(text, FILE), FILE).objects):
        where = f"{FILE}: objects.{index}"
        if each.was is not None:
            if each.was not in found or each.was in seen:
                left = [name for name in found if name not in seen]
                raise InputError(f'{where}.was: no object "{each.was}" is left to correct. {suggest(each.was, left)}')
            seen.add(each.was)
        elif missing := [field for field in ("name", "kind", "color", "size", "foot") if not getattr(each, field)]:
            raise InputError(f"{where}: give `was`, or for a new object also {', '.join(missing)}.")
        before = dict(found[each.was]) if each.was else {"provenance": {}}
        objects[each.was or index] = None if each.remove else _changed(scene, before, each, model, where)
    kept = tuple(each for each in objects.values() if each)
    names = [TABLE, WORLD, *(each.name for each in kept)]
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(f'{FILE}: the name "{name}" is taken. Give each object its own.')
    return kept


def renamed(text: str) -> dict[str, str]:
    """The new names that the file gives, by the old ones."""
    objects = validate(CorrectionsFile, parse_yaml(text, FILE), FILE).objects
    return {each.was: each.name for each in objects if each.was and each.name}


def model_labelled(model: str | None, why: str) -> str:
    """The note on what an agent changed."""
    return f"Model-labelled{f' by {model:.60}' if model else ''}: {why}"


def _changed(scene: Scene, before: dict[str, Any], wish: Correction, model: str | None, where: str) -> SceneObject:
    changes = {field: getattr(wish, field) for field in ("name", "kind", "color", "size")}
    changes = {field: value for field, value in changes.items() if value is not None and value != before.get(field)}
    doubts = {"size": round(SIZE_DOUBT * max(wish.size or (0,)), 4), "position": PLACE_DOUBT}
    if wish.foot:
        changes["position"] = on_table(scene, wish.foot, f"{where}.foot")
    provenance = dict(before["provenance"])
    for field in changes:
        note = model_labelled(model, wish.why)
        span = {"m": (-doubts[field], doubts[field])} if field in doubts else {}
        provenance[field] = Provenance(label="assumed", note=note, range=span)
    return validate(SceneObject, before | changes | {"provenance": provenance}, where)


def on_table(scene: Scene, foot: Foot, where: str) -> list[float]:
    """The point of the world that a pixel shows."""
    fixed = [name for name, camera in scene.cameras.items() if camera.fixed]
    if foot.camera not in fixed:
        raise InputError(f'{where}.camera: no fixed camera "{foot.camera}". {suggest(foot.camera, fixed)}')
    camera, table = shown_camera(scene, foot.camera), scene.table
    lens = np.array(camera.K), np.array(camera.distortion or (0.0,) * 4)
    x, y = cv2.undistortPoints(np.array([[foot.pixel]], float), *lens).ravel()
    pose = np.array(camera.parent_from_camera)
    ray = pose[:3, :3] @ (x, y, 1)
    point = pose[:3, 3] + ray * (table.height - pose[2, 3]) / min(ray[2], -1e-9)
    if (np.abs(apply(invert(table.link().pose.matrix), point)[:2]) > np.divide(table.size, 2)).any():
        raise InputError(f"{where}.pixel: that is not on the table. Give x and y, where the object meets the table.")
    return point.round(4).tolist()
