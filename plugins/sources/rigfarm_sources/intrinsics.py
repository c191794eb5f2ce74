"""A camera's matrix and lens distortion, from a bare 3x3 or from a ROS camera_info."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Floats, parse_yaml, read_json, read_text
from rigfarm_sources.tables import read_file

MAX_BYTES = 1 << 20
MATRIX_KEYS = ("K", "k", "camera_matrix")
DISTORTION_KEYS = ("D", "d", "distortion_coefficients", "distortion")
MODELS = ("plumb_bob", "rational_polynomial")
MAX_OFF_CENTRE = 0.12
"""Of the image's side. Makers put the principal point within a few percent of the middle."""


def read_intrinsics(path: Path, size: tuple[int, int]) -> tuple[Floats, tuple[float, ...]]:
    """K and OpenCV's distortion coefficients, checked against the images' width and height."""
    return intrinsics_in(_keys(path), path, size)


def intrinsics_in(keys: Mapping[str, Any], path: Path, size: tuple[int, int]) -> tuple[Floats, tuple[float, ...]]:
    """The same, from what was read from `path`."""
    K = _matrix(path, keys)
    stated = [_numbers(path, keys, (side, f"image_{side}")) for side in ("width", "height")]
    if all(len(side) == 1 and side[0] > 0 for side in stated):
        if (stated[0][0], stated[1][0]) != size:
            raise InputError(
                f"{path}: is for images of {stated[0][0]:g}x{stated[1][0]:g}, but these are {size[0]}x{size[1]}. "
                "Give the intrinsics of this size."
            )
    elif np.abs(K[:2, 2] / size - 0.5).max() > MAX_OFF_CENTRE:
        raise InputError(
            f"{path}: the principal point ({K[0, 2]:.0f}, {K[1, 2]:.0f}) suits images of about "
            f"{2 * K[0, 2]:.0f}x{2 * K[1, 2]:.0f}, but these are {size[0]}x{size[1]}. "
            "Give the intrinsics of this size; if they are right, say so in a YAML file with `k`, `width` and `height`."
        )
    return K, _distortion(path, keys)


def _keys(path: Path) -> Mapping[str, Any]:
    if path.suffix.lower() in (".yaml", ".yml"):
        return _yaml(path)
    if path.suffix.lower() == ".json":
        content = read_json(path, MAX_BYTES)
        return content if isinstance(content, dict) else {"K": content}
    return {"K": read_file(path).values.tolist()}


def _yaml(path: Path) -> Mapping[str, Any]:
    # OpenCV's first line and its tag for a matrix are not YAML's.
    text = re.sub(r"\A%YAML:.*|!!opencv-matrix", "", read_text(path, MAX_BYTES))
    # `ros2 topic echo` ends each message with dashes, which YAML takes for the start of another document.
    first_key = re.search(r"(?m)^\w+:", text)
    end = re.compile(r"(?m)^---[ \t]*$").search(text, first_key.end()) if first_key else None
    return parse_yaml(text[: end.start()] if end else text, path)


def _numbers(path: Path, keys: Mapping[str, Any], names: Sequence[str]) -> list[float]:
    """What the first of these keys holds, row after row."""
    name = next((name for name in names if keys.get(name) is not None), None)
    if name is None:
        return []
    value = keys[name].get("data") if isinstance(keys[name], dict) else keys[name]
    rows = value if isinstance(value, list) else [value]
    try:
        numbers = [float(cell) for row in rows[:16] for cell in (row[:16] if isinstance(row, list) else [row])]
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{path}: {name}: expected numbers, with decimal points and commas between.") from None
    if not np.isfinite(numbers).all():
        raise InputError(f"{path}: {name}: holds a number that is not finite.")
    return numbers


def _matrix(path: Path, keys: Mapping[str, Any]) -> Floats:
    numbers = _numbers(path, keys, MATRIX_KEYS)
    if not numbers:
        fx, fy, cx, cy = (_numbers(path, keys, [name]) for name in ("fx", "fy", "cx", "cy"))
        if not (fx and fy and cx and cy):
            raise InputError(f"{path}: no camera matrix. Give one of {', '.join(MATRIX_KEYS)}; or fx, fy, cx and cy.")
        numbers = [*fx, 0, *cx, 0, *fy, *cy, 0, 0, 1]
    form = "the rows [fx, 0, cx], [0, fy, cy], [0, 0, 1], in pixels"
    if len(numbers) != 9:
        raise InputError(f"{path}: not a 3x3 camera matrix. Expected {form}.")
    K = np.reshape(numbers, (3, 3)).astype(np.float64)
    if K[1, 0] != 0 or tuple(K[2]) != (0, 0, 1) or abs(K[0, 1]) > 0.01 * abs(K[0, 0]):
        turned = " This one is transposed." if tuple(K[:, 2]) == (0, 0, 1) else ""
        raise InputError(f"{path}: expected {form}.{turned}")
    if not (K[0, 0] >= 10 and K[0, 0] / 2 <= K[1, 1] <= 2 * K[0, 0] <= 1e6):
        raise InputError(f"{path}: the focal lengths are {K[0, 0]:g} and {K[1, 1]:g}. Expected {form}.")
    return K


def _distortion(path: Path, keys: Mapping[str, Any]) -> tuple[float, ...]:
    coefficients, model = _numbers(path, keys, DISTORTION_KEYS), keys.get("distortion_model") or MODELS[0]
    # A fisheye bends lines even where its coefficients are all zero.
    if model in ("equidistant", "fisheye") or (any(coefficients) and model not in MODELS):
        named = f' "{model}"' if isinstance(model, str) else ""
        raise InputError(
            f"{path}: distortion_model: the model{named} cannot be used. Choices: {', '.join(MODELS)}. "
            "Undistort the images and masks first."
        )
    if not any(coefficients):
        return ()
    if len(coefficients) not in (4, 5, 8):
        raise InputError(f"{path}: {len(coefficients)} distortion coefficients, but OpenCV's models have 4, 5 or 8.")
    return tuple(coefficients if any(coefficients[5:]) else [*coefficients, 0.0][:5])
