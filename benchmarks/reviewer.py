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
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np

from rigfarm.export.video import encode_clip
from rigfarm.model import Camera, Item, Link, Rollout, Trace, matrices, subtree, write_atomically
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.registry import Registry
from rigfarm.simulate import LocalExpert, execute, load_task, resolve
from rigfarm.verify.review import Review, review

CELLS = (("place-block", "piper-dual"), ("pull-drawer", "piper-dual"), ("weigh-apple", "yam-dual"))
LOOKS = ("random", "red checked tablecloth, blue light", "random", "plain")
WIDTH = 480
FAULT_SECONDS = 2.5
installed = cache(Registry)


def phantom_arm(rollout: Rollout, rng: np.random.Generator) -> Rollout:
    """One more arm reaches in beside a real one, and moves as that does at another time."""
    model, poses = rollout.model, rollout.trace.link_poses
    busiest = max(model.rig.arms, key=lambda arm: np.ptp(rollout.poses(arm.flange)[:, :3], axis=0).sum())
    links = subtree(model.rig.links, busiest.base)
    copied = np.roll(poses[:, [rollout.link_index[link.name] for link in links]], len(poses) // 3, axis=0)
    across = np.array([-np.sin(model.rig.workspace.yaw), np.cos(model.rig.workspace.yaw)])
    inwards = np.sign((model.rig.workspace.centre - copied[0, 0, :2]) @ across) or 1
    copied[..., :2] += inwards * rng.uniform(0.22, 0.32) * across
    ghosts = [Link(name=f"phantom/{link.name}", visuals=link.visuals) for link in links]
    item = Item(name="phantom", kind="arm", links=(ghosts[0].but(name="phantom"), *ghosts[1:]))
    trace = replace(rollout.trace, link_poses=np.concatenate([poses, copied], axis=1))
    return replace(rollout, model=model.but(objects=(*model.objects, item)), trace=trace)


def future_state(rollout: Rollout, rng: np.random.Generator) -> Rollout:
    """The objects are as they will be at the end, while the robots go on as they did."""
    poses = rollout.trace.link_poses.copy()
    objects = [rollout.link_index[link.name] for item in rollout.model.objects for link in item.links]
    poses[:, objects] = poses[rollout.steps - 1, objects]
    # A display shows what presses on its object.
    last = rollout.trace.contacts[rollout.trace.contacts["step"] == rollout.steps - 1]
    contacts = np.tile(last, len(poses))
    contacts["step"] = np.repeat(np.arange(len(poses)), len(last))
    return replace(rollout, trace=replace(rollout.trace, link_poses=poses, contacts=contacts))


def invented_cloth(rollout: Rollout, rng: np.random.Generator) -> Rollout:
    """A small, rumpled towel lies on the table near the objects."""
    model, trace = rollout.model, rollout.trace
    towel = resolve(model.rig, None, load_task(installed().task_path("fold-towel")), 0).item("towel")
    points = towel.cloth.mesh.vertices * (0.5, 0.5, 0)
    points[:, 2] = 0.006 * (2.4 + np.sin(points[:, :2] @ (70, 40)) + np.sin(points[:, :2] @ (-30, 90)))
    taken = np.concatenate([rollout.poses(item.name)[:, :2] for item in model.objects])
    places = model.rig.workspace.centre + rng.uniform(-0.16, 0.16, (30, 2))
    place = [*places[np.linalg.norm(places[:, None] - taken, axis=-1).min(axis=1).argmax()], model.rig.table.height]
    pose = np.tile(np.float32([*place, 1, 0, 0, 0]), (len(trace.qpos), 1, 1))
    cloth = np.tile((points + matrices(pose[0, 0])[:3, 3]).astype(np.float32), (len(trace.qpos), 1, 1))
    trace = replace(
        trace,
        link_poses=np.concatenate([trace.link_poses, pose], axis=1),
        cloth=np.concatenate([trace.cloth, cloth], axis=1),
    )
    return replace(rollout, model=model.but(objects=(*model.objects, towel)), trace=trace)


FAULTS = {each.__name__: each for each in (phantom_arm, future_state, invented_cloth)}


def excerpt(rollout: Rollout, start: int, stop: int) -> Rollout:
    contacts = rollout.trace.contacts[np.isin(rollout.trace.contacts["step"], range(start, stop))]
    contacts["step"] -= start
    rows = {each.name: getattr(rollout.trace, each.name)[start:stop] for each in fields(Trace)}
    trace = Trace(**rows | {"contacts": contacts})
    return replace(rollout, state=rollout.state[start:stop], action=rollout.action[start:stop], trace=trace, phases=())


def executed(task_name: str, rig_name: str, seed: int) -> Rollout:
    task, rig = load_task(installed().task_path(task_name)), installed().rig(rig_name)
    cameras = {name: c.resized(WIDTH, WIDTH * c.height // c.width // 2 * 2) for name, c in rig.cameras.items()}
    for attempt in range(10):
        model = resolve(rig.but(cameras=cameras), None, task, 10 * seed + attempt)
        execution = execute(model, installed().simulators["mujoco"], LocalExpert(task))
        if not execution.failure:
            return execution.rollout
    sys.exit(f"{task_name} on {rig_name}: ten attempts failed.")


def make(folder: Path, task: str, rig: str, look: str, fault: str | None, seed: int) -> None:
    """An episode's folder, with `truth.json` last. A fault lasts for a stretch, as it would in one bad chunk."""
    rollout, rng = executed(task, rig, seed), np.random.default_rng(seed)
    appearance = draw_appearance(parse_look(look, None), rollout.model, None, seed)
    stretches, span = [rollout], None
    if fault:
        # The future must not have come yet.
        start = int(rollout.steps * (rng.uniform(0.05, 0.2) if fault == "future_state" else rng.uniform(0.1, 0.6)))
        stop = min(start + round(FAULT_SECONDS * rollout.model.rig.rate), rollout.steps - 1)
        wrong, span = FAULTS[fault](rollout, rng), [start, stop - 1]
        stretches = [excerpt(rollout, 0, start), excerpt(wrong, start, stop), excerpt(rollout, stop, rollout.steps)]
    frames = (pictures for each in stretches for pictures in installed().renderers["raster"].render(each, appearance))
    for name, video in encode_clip(frames, appearance.cameras, rollout.model.rig.rate).items():
        write_atomically(folder / f"{name}.mp4", video.content)
    content, assets = rollout.to_bytes()
    write_atomically(folder / "rollout.npz", content)
    for digest, asset in assets.items():
        write_atomically(folder.parents[1] / "assets" / f"{digest}.npz", asset.to_bytes())
    cameras = {name: camera.model_dump() for name, camera in appearance.cameras.items()}
    truth = {"task": task, "look": look, "fault": fault, "frames": span, "cameras": cameras}
    write_atomically(folder / "truth.json", json.dumps(truth))


def episodes(work: Path, each: int, looks: list[str], seed: int) -> Iterator[Path]:
    """As many clean as faulty, over the same tasks and looks."""
    faulty = [(fault, CELLS[(kind + n) % len(CELLS)]) for n in range(each) for kind, fault in enumerate(FAULTS)]
    cases = [(*cell, look, flaw) for (fault, cell), look in zip(faulty, cycle(looks)) for flaw in (fault, None)]
    for index, which in enumerate(np.random.default_rng(seed).permutation(len(cases))):
        folder = work / "episodes" / f"{seed}-{each}-{index:02}"
        if not (folder / "truth.json").exists():
            make(folder, *cases[which], seed=1000 * seed + index)
        yield folder


def reviewed(respondent, folder: Path) -> tuple[dict, Review]:
    truth = json.loads((folder / "truth.json").read_text())
    cameras = {name: Camera(**camera) for name, camera in truth["cameras"].items()}
    return truth, review(respondent, Rollout.load(folder), cameras, {name: folder / f"{name}.mp4" for name in cameras})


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
    respondent = installed().agent(options.agent, options.requests)
    folders = list(episodes(options.work, options.each, options.looks, options.seed))
    start = time.process_time()
    with ThreadPoolExecutor(len(folders)) as pool:
        outcomes = list(pool.map(lambda folder: reviewed(respondent, folder), folders))
    print(f"CPU seconds a review: {(time.process_time() - start) / len(folders):.1f}")
    return 0 if report(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
