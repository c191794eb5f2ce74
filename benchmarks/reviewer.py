"""Whether a reviewer passes clean episodes, and rejects a phantom arm, a future state and an invented cloth.

python benchmarks/reviewer.py WORK --requests DIR [--agent files] [--seed 0] [--each 2] [--looks LOOK...]

WORK keeps the episodes and the truth about them, and is reused. Show the reviewer DIR alone, where all requests appear
at once, in a shuffled order and named by their hashes. Answers that are already there count, so it can be run again.
"""

import argparse
import json
import logging
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from defects import drawn_cloth, future_state, phantom_arm, spoil
from films import cached, executed, filmed, registry, write

from rigfarm.verify.review import Review, review

CELLS = (("place-block", "piper-dual"), ("pull-drawer", "piper-dual"), ("weigh-apple", "yam-dual"))
LOOKS = ("random", "red checked tablecloth, blue light", "random", "plain")
SIZE = (480, 360)
FAULT_SECONDS = 2.5
"""The least that a fault lasts, as it would in one bad chunk."""
FAULTS = {"phantom_arm": phantom_arm, "future_state": future_state, "invented_cloth": drawn_cloth}


def faulty(film, name, fault):
    """The videos that a fault changes, and as JSON under `steps` the first and the last that it touches."""
    rate = film.rollout.model.rig.rate
    film = replace(film, shortest=round(FAULT_SECONDS * rate))
    way, frames = spoil(film, name, [FAULTS[fault]])
    if not way:
        sys.exit(f"{name} has no room for {fault}. Try another --seed.")
    steps = np.flatnonzero(np.any([(each != film.frames[k]).any(axis=(1, 2, 3)) for k, each in frames.items()], axis=0))
    span = json.dumps(steps[[0, -1]].tolist()).encode()
    return {camera: write(each, rate) for camera, each in frames.items()} | {"steps": span}


def episodes(work: Path, each: int, looks: list[str], seed: int):
    """As many clean as faulty, over the same tasks and looks: the truth about each, and its film."""
    flawed = [(fault, CELLS[(kind + n) % len(CELLS)]) for n in range(each) for kind, fault in enumerate(FAULTS)]
    cases = [(*cell, look, flaw) for (fault, cell), look in zip(flawed, cycle(looks)) for flaw in (fault, None)]
    for index, which in enumerate(np.random.default_rng(seed).permutation(len(cases))):
        (task, rig, look, fault), name = cases[which], f"{seed}-{each}-{index:02}"
        film = filmed(work / "clean", name, executed(work / "rollouts", task, rig, 1000 * seed + index), look, SIZE)
        changed = cached(work / "faulty" / f"{name}.npz", partial(faulty, film, name, fault)) if fault else {}
        truth = {"task": task, "look": look, "fault": fault, "frames": json.loads(changed.pop("steps", "null"))}
        yield truth, replace(film, videos=film.videos | changed)


def reviewed(respondent, truth, film) -> tuple[dict, Review]:
    return truth, review(respondent, film.rollout, film.appearance.cameras, film.videos)


def report(outcomes: list[tuple[dict, Review]]) -> bool:
    """A fault counts as found only if the verdict is `fail` and a finding overlaps its frames."""
    scores: dict[str, list[bool]] = {"clean": [], **{fault: [] for fault in FAULTS}}
    for truth, result in outcomes:
        first, last = truth["frames"] or (0, -1)
        found = result.verdict == "fail" and any(f.first <= last and f.last >= first for f in result.findings)
        scores[truth["fault"] or "clean"].append(found if truth["fault"] else result.verdict == "pass")
        said = ", ".join(f"{f.kind} {f.first}-{f.last}" for f in result.findings) or result.doubt or ""
        case = f"{truth['fault']} {first}-{last}" if truth["fault"] else "clean"
        print(f"{truth['task']:<12} {truth['look']:<36.36} {case:<24} {result.verdict:<8} {said}")
    for kind, hits in scores.items():
        print(f"{kind}: {sum(hits)} of {len(hits)} {'passed' if kind == 'clean' else 'rejected, at the right frames'}")
    print(f"rounds: {sum(result.rounds for _, result in outcomes)}")
    return all(all(hits) for hits in scores.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--requests", type=Path, required=True)
    parser.add_argument("--agent", default="files")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=2, help="episodes for each fault")
    parser.add_argument("--looks", nargs="+", default=LOOKS)
    options = parser.parse_args()
    if options.work.resolve().is_relative_to(options.requests.resolve()):
        parser.error("WORK holds the truth, so keep it out of DIR.")
    logging.basicConfig(format="%(message)s")
    respondent = registry.agent(options.agent, options.requests)
    cases = list(episodes(options.work, options.each, options.looks, options.seed))
    start = time.process_time()
    with ThreadPoolExecutor(len(cases)) as pool:
        outcomes = list(pool.map(lambda case: reviewed(respondent, *case), cases))
    print(f"CPU seconds a review: {(time.process_time() - start) / len(cases):.1f}")
    return 0 if report(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
