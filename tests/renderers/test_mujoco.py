"""How the `mujoco` renderer gets its OpenGL. Each case needs a process in which none has been chosen yet."""

import ctypes.util
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="EGL and OSMesa are Linux's")

SCRIPT = """
import mujoco
from rigfarm.testing import RendererSuite
from rigfarm_renderers.mujoco import MuJoCoRenderer

suite = RendererSuite()
suite.renderer = MuJoCoRenderer()
[need] = suite.renderer.needs()
if need.met:
    suite.test_one_step_can_be_drawn_alone()
print(need.detail)
"""


def without_egl_drivers(tmp_path, **variables):
    """What `doctor` says, after a drawing, in a process that imported MuJoCo first."""
    kept = {name: value for name, value in os.environ.items() if name not in ("MUJOCO_GL", "PYOPENGL_PLATFORM")}
    variables |= {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=kept | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not ctypes.util.find_library("OSMesa"), reason="libOSMesa is not installed")
def test_osmesa_stands_in_for_an_egl_that_fails(tmp_path):
    assert without_egl_drivers(tmp_path).startswith("osmesa, on ")


def test_the_missing_package_is_named(tmp_path):
    assert "apt install libegl1" in without_egl_drivers(tmp_path, PYOPENGL_PLATFORM="egl")
