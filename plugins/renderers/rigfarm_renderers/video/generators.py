"""Finding the generator that a contract names, and holding it to its word."""

import importlib
import runpy
from functools import cache
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import Array
from rigfarm_renderers.video.request import Generator, Request


def located(generator: str) -> str:
    """The setting with a file's path made absolute, as workers and later runs may start elsewhere."""
    source, _, function = generator.rpartition(":")
    if not source or not function.isidentifier():
        raise InputError(f'--set: generator: "{generator}" is neither file.py:function nor module:function.')
    return f"{Path(source).expanduser().absolute()}:{function}" if source.endswith(".py") else generator


@cache
def own_generator(generator: str) -> Generator:
    """A user's function. Its file is run once in a process."""
    source, _, function = generator.rpartition(":")
    try:
        names = runpy.run_path(source) if source.endswith(".py") else vars(importlib.import_module(source))
    except Exception as error:
        raise InputError(f"--set: generator: {source} cannot be loaded: {type(error).__name__}: {error}") from error
    if not callable(names.get(function)):
        raise InputError(f'--set: generator: {source} has no function "{function}".')
    return names[function]


def generated(generator: Generator, request: Request) -> Array:
    """Its frames as bytes. Any other count or size would put pictures beside the wrong labels."""
    frames = np.asarray(generator(request))
    if frames.shape != request.control.shape:
        problem = f"The video model gave frames of shape {frames.shape} for {request.control.shape}"
        raise RigfarmError(f"{problem}. Give it `frames` and a `grid` that it can draw, with --set.")
    if frames.dtype == np.uint8:
        return frames
    if not np.isfinite(frames).all():
        raise RigfarmError("The video model gave values that are not numbers. Try --set dtype=bfloat16, or float32.")
    if frames.dtype.kind != "f" or frames.min() < -0.01 or frames.max() > 1.01:
        found = f"{frames.dtype} from {frames.min():g} to {frames.max():g}"
        raise RigfarmError(f"The video model gave {found}. It must give uint8, or floats from 0 to 1.")
    return np.array([(255 * frame.clip(0, 1)).round().astype(np.uint8) for frame in frames])
