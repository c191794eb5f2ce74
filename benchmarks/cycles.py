"""`cycles` as it comes, against building the scene anew at every step and drawing it with 16 samples. Needs Blender and
Linux.

    python benchmarks/cycles.py EPISODE...

An EPISODE is `FARM/episodes/<index>`. Both sides have the same materials, bounces, denoiser and running Blender, and
the slow side keeps its scene for all cameras of one step. The quick side's one build of an episode is timed apart.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np
from excerpts import excerpt

from rigfarm.model import Array, Rollout
from rigfarm.optics import Picture, draw_appearance, parse_look
from rigfarm_renderers.cycles import Cycles
from rigfarm_renderers.cycles.process import borrowed
from rigfarm_renderers.cycles.settings import Settings

TARGET_RATIO, TARGET_SSIM = 4, 0.95


def clocks(blender: int) -> Array:
    """Wall time, and the CPU time of this process and Blender's together."""
    user, system = map(int, Path(f"/proc/{blender}/stat").read_text().rpartition(")")[2].split()[11:13])
    return np.array([time.perf_counter(), time.process_time() + (user + system) / os.sysconf("SC_CLK_TCK")])


def timed_step(clip: Iterator[Mapping[str, Picture]], blender: int) -> tuple[list[Array], Array]:
    start = clocks(blender)
    return [picture.rgb() for picture in next(clip).values()], clocks(blender) - start


def ssim(one: Array, other: Array) -> float:
    """Wang's structural similarity, with its usual Gaussian window, over the three channels."""
    a, b = one / 255, other / 255
    mean_a, mean_b, aa, bb, ab = (cv2.GaussianBlur(each, (11, 11), 1.5) for each in (a, b, a * a, b * b, a * b))
    products, squares = mean_a * mean_b, mean_a**2 + mean_b**2
    likeness = (2 * products + 0.01**2) * (2 * (ab - products) + 0.03**2)
    return float(np.mean(likeness / ((squares + 0.01**2) * (aa + bb - squares + 0.03**2))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("episodes", nargs="+", type=Path, metavar="EPISODE")
    parser.add_argument("--steps", type=int, default=1, help="of each episode that are timed")
    options = parser.parse_args()
    with borrowed() as blender:
        abilities, pid = blender.abilities, blender.pid
    quick, slow, first, scores = [], [], [], []
    for seed, episode in enumerate(options.episodes):
        rollout = Rollout.load(episode)
        steps = np.linspace(0, rollout.steps, options.steps + 1, endpoint=False).astype(int)
        appearance = draw_appearance(parse_look("random", None), rollout.model, None, seed)
        appearance = appearance.but(cameras={name: each.resized(640, 480) for name, each in appearance.cameras.items()})
        clip = Cycles().render(excerpt(rollout, steps), appearance)
        opening, *drawn = (timed_step(clip, pid) for _ in steps)
        clip.close()
        first.append(opening[1])
        for step, (pictures, seconds) in zip(steps[1:], drawn, strict=True):
            clip = Cycles(Settings(samples=16)).render(excerpt(rollout, [step]), appearance)
            references, slow_seconds = timed_step(clip, pid)
            clip.close()
            quick.append(seconds / len(pictures))
            slow.append(slow_seconds / len(pictures))
            scores += map(ssim, pictures, references)
    ratios = np.sum(slow, axis=0) / np.sum(quick, axis=0)
    rows = {"seconds_an_image": quick, "rebuilt_seconds_an_image": slow, "first_step_seconds": first, "ratio": [ratios]}
    result = {
        name: dict(zip(("wall", "cpu"), np.mean(each, axis=0).round(2), strict=True)) for name, each in rows.items()
    }
    quality = {"images": len(scores), "mean_ssim": round(np.mean(scores), 4), "least_ssim": round(min(scores), 4)}
    print(json.dumps({"device": abilities.gpu or "CPU", **result, **quality}, indent=2))
    return int(ratios.min() < TARGET_RATIO or min(scores) < TARGET_SSIM)


if __name__ == "__main__":
    sys.exit(main())
