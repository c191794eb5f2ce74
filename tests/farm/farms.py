"""A task whose episodes are short, and ways to compare farms."""

import json
from pathlib import Path

TASK = """\
version: 1
instruction: Point at the block.
objects:
  block: {kind: block, at: [0, 0]}
"""
GOAL = """\
version: 1
all:
  - {type: unmoved, object: block}
"""
FICKLE = """\
def solve(world):
    print("what an expert prints must not reach the pipe")
    pose = world["block"].pose
    if pose.wxyz[3] < 0:
        raise ValueError("<b>odd</b> layout")
    arm = world.arm_for(world["block"])
    now = arm.tool.xyz
    yield arm.move((now[0], now[1] + pose.xyz[1] / 4, now[2] + 0.02), straight=True)
"""
"""An expert that fails where the block is turned clockwise."""
EPISODES = 4
OPTIONS = {"rig": "piper-dual", "size": (64, 48), "seed": 3}
FLAGS = ["--rig", "piper-dual", "--size", "64x48", "--seed", "3"]


def write_task(folder: Path, expert: str = FICKLE) -> Path:
    folder.mkdir()
    for name, text in {"task.yaml": TASK, "goal.yaml": GOAL, "expert.py": expert}.items():
        (folder / name).write_text(text)
    return folder


def attempts(farm: Path) -> list[dict]:
    return [json.loads(line) for line in (farm / "attempts.jsonl").read_text().splitlines()]


def files(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def content(farm: Path) -> dict:
    """Every byte of a farm that does not record how long something took."""
    timed = ("attempts.jsonl", "report.html", "meta.json")
    found = {name: each for name, each in files(farm).items() if not name.endswith(timed)}
    return found | {"attempts": [line | {"seconds": None} for line in attempts(farm)]}
