"""Before there is an expert: a goal must refuse an idle robot, and one that only goes through the motions."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from rigfarm.author.certify.bench import Bench, Trial
from rigfarm.author.certify.certificate import contract_of
from rigfarm.author.certify.records import Frozen, NearMiss
from rigfarm.errors import InputError
from rigfarm.expert import Plan, World
from rigfarm.model import Item, Task
from rigfarm.verify import judge

IDLE_LAYOUTS, MOST_FUMBLED = 10, 4
FUMBLE_WAY, FUMBLE_SHARE = 0.02, 0.06
"""Metres by which an object is lifted or else nudged, and the share of its travel by which a part is opened."""


def idle(bench: Bench, task: Task, seed: int) -> Trial:
    """A robot that does nothing."""
    return bench.act(task, seed, lambda _: ())


def freeze(bench: Bench, task: Task) -> Frozen:
    """The hashes of a task and its goal. Raises `InputError`, saying what to change, if the goal asks too little."""
    idles = [idle(bench, task, seed) for seed in range(IDLE_LAYOUTS)]
    if met := [each.seed for each in idles if not each.unmet]:
        raise InputError(
            f"goal.yaml: the goal is true at the start: a robot that does nothing meets it in {len(met)} of "
            f"{IDLE_LAYOUTS} layouts. Add what must happen, or start the objects away from where they must end."
        )
    misses = [NearMiss(what=f"does nothing, in {IDLE_LAYOUTS} layouts", cause=idles[0].unmet[0].cause)]
    for items in _suspects(task, idles[0]):
        what = "only " + ", and ".join(map(_fumble_of, items))
        trial = bench.act(task, 0, partial(_fumbling, items), FUMBLE_WAY)
        if trial.broke and trial.unmet and all(item.free for item in items):
            what = f"only nudges {' and '.join(item.name for item in items)}"
            trial = bench.act(task, 0, partial(_nudging, items))
        if not trial.unmet:
            raise InputError(
                f"goal.yaml: the goal accepts a near miss, a robot that {what}. Say where things must end or how far "
                "they must go; or, if an object must only be touched, that it is unmoved and never lifted."
            )
        if not trial.broke:
            misses.append(NearMiss(what=what, cause=trial.unmet[0].cause))
    objects, goal = contract_of(task)
    return Frozen(task=objects, goal=goal, near_misses=tuple(misses))


def _suspects(task: Task, still: Trial) -> Iterator[Sequence[Item]]:
    """The objects that the goal waits for: all together, and then each alone."""
    waiting = [each for each in task.goal.all if judge(task.goal.but(all=[each]), still.rollout)]
    names = dict.fromkeys(each.object for each in waiting)
    items = [item for item in map(still.rollout.model.item, names) if item.handles or (item.free and not item.cloth)]
    if items:
        yield items
    if len(items) > 1:
        yield from ([item] for item in items[:MOST_FUMBLED])


def _worked(item: Item) -> tuple[str, float] | None:
    """A part that has a handle, and a position at which it is barely open."""
    for part, frame in item.parts.items():
        if (joint := item.joint_of(part)) and item.handle_on(frame.link):
            return part, FUMBLE_SHARE * joint.upper
    return None


def _fumble_of(item: Item) -> str:
    worked = _worked(item)
    return f"opens the {worked[0]} of {item.name} a crack" if worked else f"lifts {item.name} a little and puts it back"


def _fumbling(items: Sequence[Item], world: World) -> Plan:
    for item in items:
        thing = world[item.name]
        arm, (x, y, _) = world.arm_for(thing), thing.pose.xyz
        if worked := _worked(item):
            yield arm.pull(thing.part(worked[0]), opening=worked[1])
        else:
            yield arm.wield(thing) if "grip" in item.parts else arm.pick(thing)
            yield arm.place(at=(x, y))
        yield arm.rest()


def _nudging(items: Sequence[Item], world: World) -> Plan:
    for item in items:
        thing = world[item.name]
        arm, there = world.arm_for(thing), np.array(thing.pose.xyz[:2])
        away = there - world.snapshot.arms[arm.name].base[:2]
        yield arm.slide(thing, to=(there + FUMBLE_WAY * away / np.linalg.norm(away)).tolist())
        yield arm.rest()
