"""Write a small sample of each stored format, as this Rigfarm stores it.

    PYTHONPATH=tests python tests/stored/write.py tests/stored/v2

Run it when a release changes a format. A released version's folder is never written again: users have such files.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from authoring.scripts import EXPERT, REQUEST, Cast, contract, expert, reviewing
from rigfarm import api
from rigfarm.author.authoring import Order, author
from rigfarm.author.certify import held_out
from rigfarm.author.harness.terms import Terms
from rigfarm.ground import load_scene
from rigfarm.registry import Registry
from robots.descriptions import box, joint, link, sliders, urdf

TESTS = Path(__file__).parents[1]
SCENE = TESTS / "ground" / "scene_v1"
RIG = """\
version: 1
rate: 20
tempo: 2
arms:
  arm:
    robot: toy.urdf
    base: {xyz: [0, 0.02, 0]}
    home: [0, 0.3, 1.3, 1.5, 0]
channels: {angles: deg, lengths: mm}
cameras:
  front: {xyz: [1.0, 0.1, 0.6], look_at: [0.3, 0, 0], width: 32, height: 24, focal: 30}
table: {centre: [0.3, 0], size: [0.8, 1.0]}
workspace: {centre: [0.3, 0]}
"""
TASK = """\
version: 1
instruction: Press the button.
objects:
  button: {kind: button}
  post: {kind: post, at: [0.05, 0.25], height: 0.05}
variation: {xy: 0.03}
axes:
  tempo: {range: [0.9, 1.1], reason: People differ in pace.}
"""


def toy_arm() -> str:
    """Of boxes alone, as a built-in robot's shapes would be most of the sample."""
    parts, parent, below = [], "base", 0.11
    for index, (axis, length) in enumerate(zip("zyyyz", (0.05, 0.25, 0.25, 0.06, 0.04), strict=True)):
        parts.append(link(f"l{index}", box(f"0.03 0.03 {length - 0.02:.2f}", f"0 0 {length / 2}")))
        about = "0 0 1" if axis == "z" else "0 1 0"
        parts.append(joint(f"j{index}", parent, f"l{index}", f"0 0 {below}", about, limits=(-2.6, 2.6, 20)))
        parent, below = f"l{index}", length
    return urdf(*parts, sliders(mimic=True))


def write(out: Path, scratch: Path) -> None:
    os.environ |= {"RIGFARM_TOOLS": str(out / "tools"), "RIGFARM_CACHE": str(scratch / "cache")}
    out.mkdir()
    (out / "toy.urdf").write_text(toy_arm())
    (rig := out / "rig.yaml").write_text(RIG)
    api.add_tool(TESTS / "sandbox" / "tools" / "post.py", rig=rig)
    registry, task = Registry(), out / "press"
    cast = Cast(contract=[contract(TASK)], expert=[expert(EXPERT)], reviewer=[reviewing()])
    order = Order(
        request=REQUEST,
        out=task,
        rig=registry.rig(rig),
        scene=load_scene(SCENE),
        simulator=registry.simulators["mujoco"],
        sandbox=True,
        examples={},
    )
    with patch.multiple(held_out, LAYOUTS=2, NEEDED=2):
        result = author(order, Terms(agent="cast", respondent=cast, budget=None, rounds=9, say=print))
    assert result.certified, result.shortfall
    api.run(task, rig=rig, scene=SCENE, out=out / "farm", n=1, size=(64, 48), workers=1)
    api.cost(out / "farm", worker_hour=0.05, save=True)
    # These are written anew by each run, or serve only an authoring that is under way.
    shutil.rmtree(out / "farm" / "lerobot")
    for path in [*task.glob("authoring/*"), *out.glob("*/report.html"), *out.rglob(".lock")]:
        if path.name != "trace.jsonl":
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(Path(sys.argv[1]).absolute(), Path(folder))
