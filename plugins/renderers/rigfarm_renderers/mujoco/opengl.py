"""An OpenGL context with no screen.

MuJoCo reads `MUJOCO_GL` once, when it is imported, which a simulator may have done long ago. Its contexts are
therefore taken from their own modules.
"""

import ctypes.util
import importlib
import os
import subprocess
import sys
from functools import cache
from typing import Any

from rigfarm.errors import InputError

_LIBRARIES = {"egl": "EGL", "osmesa": "OSMesa"}
_PACKAGES = {"egl": "libegl1 libopengl0 libgl1-mesa-dri", "osmesa": "libosmesa6"}
"""Debian's and Ubuntu's."""
_PLATFORM = "PYOPENGL_PLATFORM"
PATIENCE = 120
"""Seconds that a driver has to make a context."""


def new_context() -> Any:
    """One of MuJoCo's `GLContext`s. Raises `InputError`, which names the missing package, if none can be made."""
    backend, platform = _backend(), os.environ.get(_PLATFORM)
    # Mesa would start a thread for each core in each of a farm's workers.
    if os.environ.get("OMP_NUM_THREADS") == "1":
        os.environ.setdefault("LP_NUM_THREADS", "0")
    try:
        # MuJoCo draws into buffers of its own, so the context's size does not matter.
        return importlib.import_module(f"mujoco.{backend}").GLContext(16, 16)
    except Exception as error:
        raise InputError(_explained(backend, error)) from None
    finally:
        # MuJoCo sets it, and it would then decide for every process that this one starts.
        if platform is None:
            os.environ.pop(_PLATFORM, None)


@cache
def describe() -> str:
    """The backend, and what draws for it."""
    context = new_context()
    try:
        with context.as_current():
            opengl = importlib.import_module("OpenGL.GL")
            return f"{_backend()}, on {opengl.glGetString(opengl.GL_RENDERER).decode()}"
    finally:
        context.free()


@cache
def _backend() -> str:
    """The user's choice; else EGL, which reaches GPUs, unless it fails and there is OSMesa."""
    if sys.platform != "linux":
        return "cgl" if sys.platform == "darwin" else "glfw"
    for variable in (_PLATFORM, "MUJOCO_GL"):
        if (wanted := os.environ.get(variable, "").strip().lower()) in _LIBRARIES:
            return wanted
    return "osmesa" if _installed("osmesa") and not _egl_works() else "egl"


def _installed(backend: str) -> bool:
    return ctypes.util.find_library(_LIBRARIES[backend]) is not None


def _egl_works() -> bool:
    """Tried in another process: once EGL is loaded, MuJoCo calls it whatever context there is."""
    command = [sys.executable, "-P", "-c", "import mujoco.egl; mujoco.egl.GLContext(16, 16).free()"]
    try:
        done = subprocess.run(command, env=os.environ | {"MUJOCO_GL": "egl"}, capture_output=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def _explained(backend: str, error: Exception) -> str:
    cause, install = str(error).partition(". ")[0].rstrip(".") or type(error).__name__, ""
    if backend in _LIBRARIES:
        cause = cause if _installed(backend) else f"lib{_LIBRARIES[backend]} is not installed"
        install = f"Run: sudo apt install {_PACKAGES[backend]}. Or "
    return f"The mujoco renderer has no OpenGL ({backend}: {cause}). {install or 'Instead, '}give --renderer raster."
