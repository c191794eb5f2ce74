"""The same rollouts through `raster`, `mujoco` and `cycles`: labels and silhouettes. Needs OpenGL and Blender.

    python benchmarks/renderers.py --out FOLDER

It makes a farm of each task with no pictures, and draws it again with each renderer. Farms that FOLDER already holds
are kept. Labels are compared as exported. Silhouettes are each renderer's own masks, at some of the steps.
"""

import argparse
import itertools
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from excerpts import excerpt

from rigfarm import api
from rigfarm.model import Array, Rollout
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.registry import Registry

TARGET = 0.95
RENDERERS = ("raster", "mujoco", "cycles")
FARMS = ("stack-cups:mujoco", "pull-drawer:mujoco", "fold-towel:mujoco", "place-block:pybullet")
LEAST_PIXELS = 200
"""An arm or an object that shows less of itself in a picture is not scored in it."""


def size(text: str) -> tuple[int, int]:
    width, height = map(int, text.split("x"))
    return width, height


def labels(farm: Path) -> tuple[list[bytes], list[dict[str, list[object]]]]:
    """The rollouts as stored, and every column of the dataset."""
    rollouts = [path.read_bytes() for path in sorted(farm.glob("episodes/*/rollout.npz"))]
    tables = [pq.read_table(path).to_pydict() for path in sorted(farm.glob("lerobot/data/*/*.parquet"))]
    if not (rollouts and tables):
        sys.exit(f"{farm} holds no episode. Its attempts.jsonl says why.")
    return rollouts, tables


def owners(rollout: Rollout) -> Array:
    """For each link, and then for none, the arm or object that it is part of."""
    model = rollout.model
    things = {link.name: item.name for item in model.objects for link in item.links}
    things |= {link.name: link.name.split("/")[0] for link in model.rig.links}
    return np.array([*(things.get(link.name, "") for link in model.links), ""])


def overlaps(rollout: Rollout, pixels: tuple[int, int], count: int) -> Iterator[tuple[str, float]]:
    """The IoU of each arm and object, in each picture, between each two renderers."""
    rollout = excerpt(rollout, np.linspace(0, rollout.steps - 1, count + 2).round().astype(int)[1:-1])
    appearance = draw_appearance(parse_look("random", None), rollout.model, None, 0)
    appearance = appearance.but(cameras={name: each.resized(*pixels) for name, each in appearance.cameras.items()})
    owner, objects = owners(rollout), {item.name for item in rollout.model.objects}
    clips = [Registry().renderers[name].render(rollout, appearance) for name in RENDERERS]
    for pictures in zip(*clips, strict=True):
        for camera in appearance.cameras:
            seen = {name: owner[each[camera].mask()] for name, each in zip(RENDERERS, pictures, strict=True)}
            for (one, other), thing in itertools.product(itertools.combinations(RENDERERS, 2), set(owner) - {""}):
                a, b = seen[one] == thing, seen[other] == thing
                if (a | b).sum() >= LEAST_PIXELS:
                    yield (
                        f"{'objects' if thing in objects else 'robots'}, {one} and {other}",
                        (a & b).sum() / (a | b).sum(),
                    )


def measure(task: str, simulator: str, options: argparse.Namespace) -> dict[str, object]:
    folder = options.out / f"{task}.{simulator}"
    source = folder / "none"
    if not source.exists():
        api.run(task, rig="piper-dual", sim=simulator, renderer="none", n=1, out=source, workers=1)
    for name in RENDERERS:
        if not (folder / name / "report.html").exists():
            pixels = options.cycles_size if name == "cycles" else options.size
            api.render(source, renderer=name, look="random", size=pixels, out=folder / name, workers=1)
    identical = all(labels(folder / name) == labels(source) for name in RENDERERS)
    scores = defaultdict(list)
    for kind, iou in overlaps(Rollout.load(source / "episodes/000000"), options.size, options.steps):
        scores[kind].append(float(iou))
    return {
        "passed": identical and all(np.mean(values) >= TARGET for values in scores.values()),
        "labels_identical": identical,
        **{
            kind: f"{len(values)} masks, mean IoU {np.mean(values):.3f}, least {min(values):.3f}"
            for kind, values in sorted(scores.items())
        },
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--farms", nargs="+", default=FARMS, metavar="TASK:SIMULATOR")
    parser.add_argument("--size", type=size, default=(320, 240), help="of the farms, and of all masks")
    parser.add_argument("--cycles-size", type=size, default=(128, 96), help="of the farms that cycles draws")
    parser.add_argument("--steps", type=int, default=5, help="of each episode, at which masks are compared")
    options = parser.parse_args()
    results = {farm: measure(*farm.split(":"), options) for farm in options.farms}
    print(json.dumps(results, indent=2))
    return int(not all(result["passed"] for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
