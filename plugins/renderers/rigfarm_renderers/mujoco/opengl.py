"""An OpenGL context with no screen.

MuJoCo reads `MUJOCO_GL` once, when it is imported, which a simulator may have done long ago. Its contexts are
therefore taken from their own modules, and the first that works is kept.
"""

import ctypes.util
import importlib
import os
import sys
from functools import cache
from typing import Any

from rigfarm.errors import InputError

_PACKAGES = {
    "egl": "sudo apt install libegl1 libopengl0 libgl1-mesa-dri (on Fedora: mesa-libEGL mesa-dri-drivers)",
    "osmesa": "sudo apt install libosmesa6 (on Fedora: mesa-libOSMesa)",
}
_LIBRARIES = {"egl": "EGL", "osmesa": "OSMesa"}
_PLATFORM = "PYOPENGL_PLATFORM"


def new_context() -> Any:
    """One of MuJoCo's `GLContext`s. Raises `InputError`, which names the missing package, if none can be made."""
    return _context(_backend())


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


def _context(backend: str) -> Any:
    # MuJoCo draws into buffers of its own, so the context's size does not matter.
    return importlib.import_module(f"mujoco.{backend}").GLContext(16, 16)


def _candidates() -> list[str]:
    if sys.platform != "linux":
        return ["cgl" if sys.platform == "darwin" else "glfw"]
    for variable in (_PLATFORM, "MUJOCO_GL"):
        if (wanted := os.environ.get(variable, "").strip().lower()) in _PACKAGES:
            return [wanted]
    return list(_PACKAGES)


@cache
def _backend() -> str:
    # Mesa would start a thread for each core in each of a farm's workers.
    if os.environ.get("OMP_NUM_THREADS") == "1":
        os.environ.setdefault("LP_NUM_THREADS", "0")
    problems = {}
    for backend in _candidates():
        modules, platform = set(sys.modules), os.environ.get(_PLATFORM)
        try:
            _context(backend).free()
            return backend
        except Exception as error:
            problems[backend] = _cause(backend, error)
            _forget(set(sys.modules) - modules, backend)
        finally:
            # Left set, it would decide for every process that this one starts.
            if platform is None:
                os.environ.pop(_PLATFORM, None)
    causes = "; ".join(f"{backend}: {problem}" for backend, problem in problems.items())
    ways = [f"run `{_PACKAGES[backend]}`" for backend in problems if backend in _PACKAGES][:1]
    if len(problems) == 1 and ways:
        ways.append(f"unset MUJOCO_GL and {_PLATFORM}")
    way_out = ", or ".join([*ways, "use --renderer raster, which needs none"])
    raise InputError(f"The mujoco renderer has no OpenGL ({causes}). To go on, {way_out}.")


def _cause(backend: str, error: Exception) -> str:
    library = _LIBRARIES.get(backend)
    if library and not ctypes.util.find_library(library):
        return f"lib{library} is not installed"
    return str(error).partition(". ")[0].rstrip(".") or type(error).__name__


def _forget(modules: set[str], backend: str) -> None:
    """PyOpenGL binds itself to one platform when it is imported, so the next backend must import it anew."""
    for name in modules:
        if name.partition(".")[0] == "OpenGL" or name.startswith(f"mujoco.{backend}"):
            del sys.modules[name]
