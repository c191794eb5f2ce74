"""`scene.json`, and the pictures that it names."""

import json
import logging
import re
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Image, Scene, read_json, validate
from rigfarm.model.camera import MAX_PIXELS_A_SIDE

SCENE_FILE = "scene.json"
MAX_SCENE_BYTES = 1 << 20
MAX_PICTURE_BYTES = 1 << 27
MAX_PIXELS = 200_000_000
TEXTURE_FILE = "table/texture.png"
PICTURE_FOLDERS = ("hands", "plates", "references", "table")
log = logging.getLogger(__name__)


class _Slot(NamedTuple):
    """A place in a scene's JSON that names a picture."""

    holder: Any
    key: str
    field: str
    file: str
    """Where in the scene's folder it is written."""


def load_scene(path: Path) -> Scene:
    """The scene in a folder, or in its `scene.json`."""
    file = path / SCENE_FILE if path.is_dir() else path
    if not file.exists():
        raise InputError(f"{file}: no such file. `rigfarm calibrate` makes a scene from a recording.")
    content, room = _read_json(file), MAX_PIXELS
    for slot in _slots(content):
        picture = _read_picture(file, slot, room)
        slot.holder[slot.key], room = picture, room - picture.pixels.size // 3
    scene = validate(Scene, content, file)
    _check_names(scene, file)
    for name, camera in scene.cameras.items():
        if camera.plate and (size := camera.plate.pixels.shape[1::-1]) != (camera.width, camera.height):
            sizes = f"{size[0]}x{size[1]}, but the camera is {camera.width}x{camera.height}"
            raise InputError(f"{file}: cameras.{name}.plate: the picture is {sizes}.")
        if camera.verdict == "poor":
            log.warning('%s: the fit of camera "%s" was called poor; report.html beside it says why.', file, name)
    if "table" not in content:
        log.warning("%s has no table, so one is assumed at height 0.", file)
    return scene


def save_scene(scene: Scene, folder: Path) -> None:
    """Write `scene.json` and the pictures."""
    pictures: dict[str, Image] = {}
    content = scene.model_dump(mode="json", context=pictures)
    for slot in _slots(content):
        write_png(folder / slot.file, pictures[slot.holder[slot.key]].pixels)
        slot.holder[slot.key] = slot.file
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SCENE_FILE).write_text(as_text(content), encoding="utf-8")


def as_text(content: dict[str, Any]) -> str:
    """JSON for people to read."""
    text = json.dumps(content, indent=2, ensure_ascii=False)
    # A matrix is easier to read and edit with a row a line.
    return re.sub(r"\[\n([-+\deE.,\s]+)\]", lambda row: f"[{' '.join(row[1].split())}]", text) + "\n"


def plate_file(camera: str) -> str:
    """Where in a scene's folder a camera's plate is written."""
    return f"plates/{camera}.png"


def write_png(path: Path, rgb: Array) -> None:
    """Write a picture, making its folder. OpenCV's own writer cannot open every name on every system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes())


def _read_json(file: Path) -> dict[str, Any]:
    content = read_json(file, MAX_SCENE_BYTES)
    if not isinstance(content, dict):
        raise InputError(f'{file}: expected an object with the key "cameras".')
    return content


def _slots(content: dict[str, Any]) -> list[_Slot]:
    """Where a scene's JSON names pictures. What has the wrong form is passed over, for validation to name."""
    slots = [_Slot(content.get("table"), "texture", "table.texture", TEXTURE_FILE)]
    for name, camera in _entries(content.get("cameras")):
        slots.append(_Slot(camera, "plate", f"cameras.{name}.plate", plate_file(name)))
    for index, reference in _entries(content.get("references")):
        images = reference.get("images") if isinstance(reference, dict) else None
        for name, _ in _entries(images):
            slots.append(_Slot(images, name, f"references.{index}.images.{name}", f"references/{name}/{index}.png"))
    for name, photos in _entries(content.get("hands")):
        for index, photo in _entries(photos):
            slots.append(_Slot(photo, "image", f"hands.{name}.{index}.image", f"hands/{name}/{index}.png"))
    return [slot for slot in slots if isinstance(slot.holder, dict) and slot.holder.get(slot.key) is not None]


def _entries(holder: object) -> list[tuple[Any, Any]]:
    return list(holder.items() if isinstance(holder, dict) else enumerate(holder) if isinstance(holder, list) else ())


def _check_names(scene: Scene, file: Path) -> None:
    names = [each.name for each in scene.objects]
    for index, name in enumerate(names):
        if name in names[:index]:
            raise InputError(f'{file}: objects.{index}.name: "{name}" is given twice. Rename one of them.')


def _read_picture(file: Path, slot: _Slot, most_pixels: int) -> Image:
    name, field = slot.holder[slot.key], f"{file}: {slot.field}"
    relative = Path(name.replace("\\", "/")) if isinstance(name, str) else None
    if relative is None or relative.is_absolute() or ".." in relative.parts:
        raise InputError(f"{field}: expected the path of a PNG file inside the scene's folder.")
    path = file.parent / relative
    try:
        if not path.is_file():
            raise InputError(f'{field}: no file "{name}". Copy the whole folder, or take this entry out.')
        with path.open("rb") as stream:
            content = stream.read(MAX_PICTURE_BYTES)
    except OSError as error:
        raise InputError(f'{field}: "{name}": {error.strerror}.') from error
    if not content.startswith(b"\x89PNG") or b"IEND" not in content:
        raise InputError(f'{field}: "{name}" is cut off, or is no PNG file.')
    width, height = int.from_bytes(content[16:20]), int.from_bytes(content[20:24])
    if max(width, height) > MAX_PIXELS_A_SIDE or width * height > most_pixels:
        limits = f"{MAX_PIXELS_A_SIDE} pixels a side, and all together {MAX_PIXELS // 10**6} million"
        raise InputError(f'{field}: "{name}" is {width}x{height}. A scene\'s pictures may have {limits}.')
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise InputError(f'{field}: "{name}" is damaged.')
    return Image(pixels[..., ::-1])
