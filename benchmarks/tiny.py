"""A small job for the benchmarks of the farm itself, and ways to watch and compare its runs. Needs Linux.

Its episodes take every stage of any other's: a sandboxed expert, physics, the judge, video and the verifier.
"""

import ctypes
import hashlib
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

RIGFARM = (sys.executable, "-m", "rigfarm")
_FILES = {
    "rig.yaml": """\
version: 1
rate: 15
arms:
  arm: {robot: piper, home: [0, 0.6, -0.6, 0, 0.9, 0]}
cameras:
  front: {xyz: [0.85, 0, 0.5], look_at: [0.25, 0, 0.08], focal: 520}
table: {centre: [0.3, 0], size: [0.9, 1.0]}
workspace: {centre: [0.33, 0]}
""",
    "task/task.yaml": "version: 1\ninstruction: Point at the block.\nobjects:\n  block: {kind: block, at: [0, 0]}\n",
    "task/goal.yaml": "version: 1\nall:\n  - {type: unmoved, object: block}\n",
    "task/expert.py": """\
def solve(world):
    block = world["block"]
    if block.pose.wxyz[3] < -0.12:
        raise ValueError("some attempts must be rejects")
    arm = world.arm_for(block)
    x, y, z = arm.tool.xyz
    yield arm.move((x, y + block.pose.xyz[1] / 4, z + 0.02), straight=True)
""",
}
_OPTIONS = ("--size", "64x48", "--look", "plain", "--json")
_SET_CHILD_SUBREAPER = 36


def command(folder: Path) -> list[str]:
    """Write the rig and the task there, and return `rigfarm run` for them, without `--out` and `-n`."""
    (folder / "task").mkdir(parents=True, exist_ok=True)
    for name, text in _FILES.items():
        (folder / name).write_text(text)
    return [*RIGFARM, "run", str(folder / "task"), "--rig", str(folder / "rig.yaml"), *_OPTIONS]


def content(farm: Path) -> dict[str, object]:
    """Everything in a farm, by hash, but for the records of how long things took."""
    found: dict[str, object] = {}
    for path in sorted(path for path in farm.rglob("*") if path.is_file() and path.name != "report.html"):
        name, data = str(path.relative_to(farm)), path.read_bytes()
        if name == "attempts.jsonl":
            found[name] = [json.loads(line) | {"seconds": None} for line in data.splitlines()]
        elif path.name == "meta.json":
            meta = json.loads(data)
            found[name] = meta | {"attempt": meta["attempt"] | {"seconds": None}}
        else:
            found[name] = hashlib.sha256(data).hexdigest()
    return found


def children(pid: int) -> list[int]:
    """Those of all of a process's threads."""
    found: list[int] = []
    with suppress(OSError):
        for path in Path(f"/proc/{pid}/task").glob("*/children"):
            found += map(int, path.read_text().split())
    return found


def descendants(pid: int) -> list[int]:
    """Parents first."""
    return [each for child in children(pid) for each in (child, *descendants(child))]


def adopt_orphans() -> None:
    """Become the parent of every descendant whose own has gone, so that `reap` sees them."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap() -> None:
    """Wait until no descendant is left."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
