"""Where Blender is: a Python that has `bpy`, or a `blender` program."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

from rigfarm.errors import InputError

VARIABLE = "RIGFARM_BLENDER"
HOW = (
    "Run `python3.11 -m venv ~/bpy && ~/bpy/bin/pip install bpy` (it needs an environment of its own) and "
    f"`export {VARIABLE}=~/bpy/bin/python`, or put `blender` from blender.org on PATH."
)
_ON_A_MAC = "/Applications/Blender.app/Contents/MacOS/Blender"


def find_blender() -> str:
    """The program that the variable names, else this Python if it has `bpy`, else `blender` on PATH."""
    if named := os.environ.get(VARIABLE, "").strip():
        if found := shutil.which(Path(named).expanduser()):
            return str(Path(found).absolute())
        raise InputError(f'{VARIABLE}: "{named}" is not a program. It must be a Python with bpy, or blender. {HOW}')
    if importlib.util.find_spec("bpy"):
        return sys.executable
    if found := shutil.which("blender") or shutil.which(_ON_A_MAC):
        return str(Path(found).absolute())
    raise InputError(f"The cycles renderer needs Blender, and none was found. {HOW}")


def command(program: str, code: str) -> list[str]:
    """What runs Python code in Blender. Further arguments end up last in its `sys.argv`."""
    if Path(program).name.lower().startswith("python"):
        return [program, "-c", code]
    options = ["--background", "--factory-startup", "-noaudio", "--python-exit-code", "1"]
    return [program, *options, "--python-expr", code, "--"]


def environment(program: str) -> dict[str, str]:
    """Ours, but that another Python must not be shown our packages: it needs another NumPy."""
    foreign = () if program == sys.executable else ("PYTHONPATH", "PYTHONHOME")
    return {name: value for name, value in os.environ.items() if name not in foreign}
