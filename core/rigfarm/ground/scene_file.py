"""`scene.json`, and the plates that it names."""

import json
import logging
import re
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Image, Scene, read_text, validate, without_repeats

SCENE_FILE = "scene.json"
MAX_SCENE_BYTES = 1 << 20
MAX_PLATE_BYTES = 1 << 27
log = logging.getLogger(__name__)


def load_scene(path: Path) -> Scene:
    """The scene in a folder, or in its `scene.json`."""
    file = path / SCENE_FILE if path.is_dir() else path
    if not file.exists():
        raise InputError(f"{file}: no such file. `rigfarm calibrate` makes a scene from a recording.")
    content = _read_json(file)
    plates = _take_plates(content)
    scene = validate(Scene, content, file)
    cameras = dict(scene.cameras)
    for name, camera in scene.cameras.items():
        if name in plates:
            size = (camera.width, camera.height)
            cameras[name] = camera.but(plate=_read_plate(file, f"cameras.{name}.plate", plates[name], size))
        if camera.verdict == "poor":
            log.warning('%s: the fit of camera "%s" was called poor; report.html beside it says why.', file, name)
    if "table" not in content:
        log.warning("%s has no table, so one is assumed at height 0.", file)
    return scene.but(cameras=cameras)


def save_scene(scene: Scene, folder: Path) -> None:
    """Write `scene.json` and the plates."""
    content = scene.model_dump(mode="json")
    for name, camera in scene.cameras.items():
        if camera.plate:
            content["cameras"][name]["plate"] = plate_file(name)
            write_png(folder / plate_file(name), camera.plate.pixels)
    text = json.dumps(content, indent=2, ensure_ascii=False)
    # A matrix is easier to read and edit with a row a line.
    text = re.sub(r"\[\n([-+\deE.,\s]+)\]", lambda row: f"[{' '.join(row[1].split())}]", text)
    (folder / SCENE_FILE).write_text(text + "\n", encoding="utf-8")


def plate_file(camera: str) -> str:
    """Where in a scene's folder a camera's plate is written."""
    return f"plates/{camera}.png"


def write_png(path: Path, rgb: Array) -> None:
    """Write a picture, making its folder. OpenCV's own writer cannot open every name on every system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes())


def _read_json(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(file, MAX_SCENE_BYTES), object_pairs_hook=partial(without_repeats, file))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}: line {error.lineno}: not JSON: {error.msg}.") from error
    except (RecursionError, ValueError):
        raise InputError(f"{file}: nested too deeply, or with too long a number, to be a scene.") from None
    if not isinstance(content, dict):
        raise InputError(f'{file}: expected an object with the key "cameras".')
    return content


def _take_plates(content: dict[str, Any]) -> dict[str, object]:
    """Remove the plates' file names, since a `Scene` holds their pixels."""
    cameras = content.get("cameras")
    entries = cameras.items() if isinstance(cameras, dict) else ()
    plates = {name: entry.pop("plate", None) for name, entry in entries if isinstance(entry, dict)}
    return {name: plate for name, plate in plates.items() if plate is not None}


def _read_plate(file: Path, field: str, name: object, size: tuple[int, int]) -> Image:
    relative = Path(name.replace("\\", "/")) if isinstance(name, str) else None
    if relative is None or relative.is_absolute() or ".." in relative.parts:
        raise InputError(f"{file}: {field}: expected the path of a PNG file inside the scene's folder, or null.")
    path = file.parent / relative
    if not path.is_file():
        raise InputError(f'{file}: {field}: no file "{name}". Copy the whole folder, or set this to null.')
    with path.open("rb") as stream:
        content = stream.read(MAX_PLATE_BYTES)
    if not content.startswith(b"\x89PNG") or b"IEND" not in content:
        raise InputError(f'{file}: {field}: "{name}" is cut off, or is no PNG file.')
    width, height = int.from_bytes(content[16:20]), int.from_bytes(content[20:24])
    if (width, height) != size:
        raise InputError(f'{file}: {field}: "{name}" is {width}x{height}, but the camera is {size[0]}x{size[1]}.')
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise InputError(f'{file}: {field}: "{name}" is damaged.')
    return Image(pixels[..., ::-1])
