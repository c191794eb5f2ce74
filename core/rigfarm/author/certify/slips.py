"""Near misses that are made from a plan which worked, by getting one thing wrong. They need to know no predicate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rigfarm.author.certify.bench import Bench, Trial
from rigfarm.expert.messages import Together
from rigfarm.expert.requests import Request
from rigfarm.expert.skills.carrying import Grip, Place, Rest
from rigfarm.expert.skills.sliding import Slide
from rigfarm.expert.skills.wielding import Insert, Use
from rigfarm.expert.skills.working import Hold, Work
from rigfarm.model import Task

FALL = 0.1
"""Metres by which what is to be dropped is lifted."""
SHORT = 1 / 3
"""The share of its way that a stroke goes which stops short."""
NOT_OBJECTS = ("skill", "arm", "partner", "part")

Errand = list[Request]
"""What is done from one empty hand to the next: a pick and its place, or a press."""


@dataclass(frozen=True)
class Slip:
    """A plan with one thing wrong."""

    what: str
    requests: Sequence[Request]
    surely_wrong: bool = False
    lift: float | None = None

    def acted(self, bench: Bench, task: Task, seed: int) -> Trial:
        """Carried out on the layout of the plan that it was made from."""
        return bench.act(task, seed, lambda _: self.requests, self.lift)


def slips_of(trial: Trial, task: Task) -> list[Slip]:
    """About ten at most, however long the plan is."""
    errands = _errands(trial)
    if not errands:
        return []
    found = (*_endings(errands), *_omissions(errands), *_short(errands, trial), *_mix_ups(errands, trial, task))
    return list({slip.what: slip for slip in found}.values())


def _errands(trial: Trial) -> list[Errand]:
    errands: list[Errand] = []
    under_way: dict[str, Errand] = {}
    for step, (before, after) in zip(trial.requests, pairwise(trial.snapshots), strict=True):
        for request in step.skills if isinstance(step, Together) else (step,):
            arms = request.arms() or tuple(under_way)[:1]
            errand = next((under_way[arm] for arm in arms if arm in under_way), None)
            if errand is None and (isinstance(request, Rest) or not arms):
                continue
            taking = request.kept() and not any(before.arms[arm].holding for arm in arms)
            if errand is None or (taking and any(each.kept() for each in errand)):
                errands.append(errand := [])
            errand.append(request)
            under_way |= dict.fromkeys(arms, errand)
            own = [arm for arm, each in under_way.items() if each is errand]
            empty = not request.kept() and not any(after.arms[arm].holding for arm in own)
            # Waypoints with an empty hand go on until the arm rests, as they may be one stroke.
            whole = isinstance(request, Rest) or (bool(request.objects()) and not hasattr(request, "xyz"))
            if isinstance(request, Place | Insert) or (empty and whole):
                under_way = {arm: each for arm, each in under_way.items() if arm not in own}
    return [errand for errand in errands if _subject(errand)]


def _subject(errand: Errand) -> str | None:
    return next((name for request in errand for name in request.objects()), None)


def _plan(errands: Sequence[Errand]) -> list[Request]:
    """One after the other, with each arm out of the way in between."""
    plan: list[Request] = []
    for errand in errands:
        plan += [*errand, *(Rest(arm=arm) for arm in dict.fromkeys(arm for each in errand for arm in each.arms()))]
    return plan


def _endings(errands: Sequence[Errand]) -> Iterator[Slip]:
    """The last thing that is set down is kept in the hand, or is let fall."""
    for index, errand in reversed(list(enumerate(errands))):
        taken = next((at for at, each in enumerate(errand) if each.kept()), len(errand))
        let_go = [at for at, each in enumerate(errand) if at > taken and isinstance(each, Place | Insert | Grip)]
        if not let_go:
            continue
        earlier, name, last = _plan(errands[:index]), _subject(errand), errand[let_go[-1]]
        # What a bare `grip` is meant to do cannot be told, so the reviewer judges those.
        sure, arm = not isinstance(last, Grip), last.arms()[0]
        yield Slip(f"stops with {name} still in its hand", [*earlier, *errand[: let_go[-1]]], surely_wrong=sure)
        carried = errand[: let_go[-1] if sure else taken + 1]
        dropped = [*earlier, *carried, Grip(arm=arm, width=None), Rest(arm=arm), *_plan(errands[index + 1 :])]
        yield Slip(f"lets {name} fall instead of setting it down", dropped, surely_wrong=sure, lift=FALL)
        return


def _omissions(errands: Sequence[Errand]) -> Iterator[Slip]:
    last = len(errands) - 1
    for index in sorted({0, last // 2, last}) if last else ():
        step = f"step {index + 1} of {last + 1}, with {_subject(errands[index])}"
        yield Slip(f"leaves out {step}", _plan([*errands[:index], *errands[index + 1 :]]))
    for index in sorted({0, last - 1}) if last else ():
        first, second = errands[index : index + 2]
        what = f"does step {index + 2}, with {_subject(second)}, before step {index + 1}, with {_subject(first)}"
        yield Slip(what, _plan([*errands[:index], second, first, *errands[index + 2 :]]))


def _short(errands: Sequence[Errand], trial: Trial) -> Iterator[Slip]:
    """A stroke stops short, a use of a tool is left out, or a thing is set down short of its place."""
    plan, start, slips = _plan(errands), trial.snapshots[0].objects, dict[str, Slip]()
    subjects = {id(request): _subject(errand) for errand in errands for request in errand}
    for index, request in enumerate(plan):
        name = subjects.get(id(request))
        origin = np.array(start[name].pose.xyz[:2]) if name else np.zeros(2)
        changed: list[Request]
        match request:
            case Work() if request.position:
                changed = [request.but(position=SHORT * request.position)]
                kind, what = "work", f"opens the {request.part} of {request.object} only a third as far"
            case Slide():
                changed = [request.but(to=(origin + SHORT * (request.to - origin)).tolist())]
                kind, what = "slide", f"pushes {name} only a third of the way"
            case Place():
                target = request.inside or request.on
                there = np.array(start[target].pose.xyz[:2] if target else request.at)
                changed = [Place(arm=request.arm, at=(origin + SHORT * (there - origin)).tolist())]
                kind, what = "place", f"sets {name} down on the table, a third of the way there"
                if np.linalg.norm(there - origin) < 0.03:
                    continue
            case Use() | Hold() if not isinstance(request, Insert):
                kind, what, changed = "use", f"leaves out a `{dict(request)['skill']}` of {name}", []
            case _:
                continue
        slips[kind] = Slip(what, [*plan[:index], *changed, *plan[index + 1 :]])
    yield from slips.values()


def _mix_ups(errands: Sequence[Errand], trial: Trial, task: Task) -> Iterator[Slip]:
    """Two objects of one kind are taken for each other, or one that the plan leaves alone is handled too."""
    plan, kinds = _plan(errands), {name: trial.snapshots[0].objects[name].kind for name in task.objects}
    used = list(dict.fromkeys(name for request in plan for name in request.objects()))
    pairs = [(a, b) for a in used for b in kinds if a != b and kinds.get(a) == kinds[b]]
    for a, b in list({kinds[a]: (a, b) for a, b in reversed(pairs)}.values())[:2]:
        yield Slip(f"takes {a} for {b}, and {b} for {a}", [_renamed(each, {a: b, b: a}) for each in plan])
    for errand in errands:
        if other := next((b for a, b in pairs if a == _subject(errand) and b not in used), None):
            again = [_renamed(each, {str(_subject(errand)): other}) for each in errand]
            yield Slip(f"afterwards does the same with {other} too", [*plan, *_plan([again])])
            return


def _renamed(request: Request, names: Mapping[str, str]) -> Request:
    fields = {field: value for field, value in request if isinstance(value, str) and field not in NOT_OBJECTS}
    return request.but(**{field: names.get(value, value) for field, value in fields.items()})
