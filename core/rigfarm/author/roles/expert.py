"""The expert writer. It gets frames, its own trace and the name of a cause: never the goal, nor a held-out seed."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pydantic import Field

from rigfarm.author.certify import held_out
from rigfarm.author.certify.bench import EXPERT, Bench, Trial
from rigfarm.author.certify.certificate import contract_of
from rigfarm.author.certify.freezing import idle
from rigfarm.author.certify.records import Exhibit, NearMiss
from rigfarm.author.certify.slips import slips_of
from rigfarm.author.harness.role import Finish, Refusal, Said, Tools, brief, quoted
from rigfarm.author.roles import frames, narration
from rigfarm.author.roles.writer import Look, Seed, Writer
from rigfarm.author.toolbox import SKILL_GUIDE
from rigfarm.model import Data, Task
from rigfarm.model.axes import Numbers

MOST_TRACES, OWN_EXHIBITS, LONGEST_PRINT = 2, 2, 600
FIRST_SEEDS = 3


class TryExpert(Data):
    """Run expert.py on development seeds. You get each verdict, and the trace and frames of some."""

    seeds: tuple[Seed, ...] = Field(default=tuple(range(6)), min_length=1, max_length=20)


class ExpertWriter(Writer):
    """Its `finish` admits the expert, and tests the goal with near misses of its plan."""

    name, title, writes, kinds = "expert", "expert writer", (EXPERT,), ("skill",)

    def system(self) -> str:
        """With every skill."""
        limits = {"needed": held_out.NEEDED, "layouts": held_out.LAYOUTS, "tries": held_out.MOST_FAILED_TRIES}
        return brief("expert", skills=self.library("skill"), guide=SKILL_GUIDE, examples=self.examples(), **limits)

    def opening(self) -> Said:
        """The request and the objects."""
        yield from self.situation()
        yield from the_objects(self.bench, self.bench.load(self.state.files, with_expert=False))

    def handlers(self) -> Tools:
        """Also `try` and `look`."""
        return {**super().handlers(), "try": (TryExpert, self._try), "look": (Look, self._look)}

    def finish(self, wish: Finish) -> Said:
        """Qualification, held-out layouts and near misses, each only if the one before has passed."""
        task, state = self._task(), self.state
        if refusals := self.bench.qualify(task).refusals:
            cannot = (f"The robot cannot {probe}" for probe in refusals)
            raise Refusal(*cannot, "No expert can mend that, so `send_back` with these figures.")
        tries = state.tries[state.certified_after[1] :]
        if sum(not each.admitted for each in tries) >= held_out.MOST_FAILED_TRIES:
            state.stopped = "The expert has failed all its held-out tries. Begin again, with another --out."
            raise Refusal(state.stopped)
        if any(each.of == self.bench.digest(task) and not each.admitted for each in tries):
            raise Refusal("These files have failed a held-out try already. Change expert.py, or `send_back`.")
        if all(self.bench.run(task, seed).cause for seed in range(FIRST_SEEDS)):
            first = [self.bench.run(task, seed) for seed in range(FIRST_SEEDS)]
            raise Refusal(*_report(first), "So no held-out try was spent. Mend it first.")
        done, trials = held_out.held_out(self.bench, task, state.secret, len(state.tries) + 1)
        passed = [each for each in trials if not each.cause]
        made = self._near_misses(task, passed) if done.admitted else []
        state.tries.append(done)
        if not done.admitted:
            left = held_out.MOST_FAILED_TRIES - 1 - sum(not each.admitted for each in tries)
            failed = f"{done.layouts - done.passed} of {done.layouts} held-out layouts failed: {_tally(done.causes)}."
            state.stopped = None if left else f"The expert failed all its held-out tries. In the last, {failed}"
            raise Refusal(
                failed,
                f"Tries left: {left}. `try` up to 20 new seeds to meet these failures, and mend them. If they are "
                "layouts that no plan could do, `send_back` for a narrower variation.",
            )
        self._hand_in(task, passed, made)
        return [f"Admitted, on {done.passed} of {done.layouts} held-out layouts."]

    def _task(self) -> Task:
        self.require_files()
        task, frozen = self.bench.load(self.state.files, renew=True), self.state.frozen
        if not frozen or contract_of(task) != (frozen.task, frozen.goal):
            self.state.stage = "contract"
            raise Refusal("The task or the goal has changed since it was frozen, so it goes back to be checked.")
        return task

    def _near_misses(self, task: Task, passed: Sequence[Trial]) -> list[tuple[NearMiss, Trial]]:
        """Those that could be carried out. An idle robot is tried on the held-out layouts too."""
        stills = (idle(self.bench, task, each.seed) for each in passed)
        made = [(NearMiss(what="does nothing", cause=None), each) for each in stills if not each.unmet][:1]
        for slip in slips_of(passed[0], task):
            trial = slip.acted(self.bench, task, passed[0].seed)
            if not trial.broke:
                cause = trial.unmet[0].cause if trial.unmet else None
                made.append((NearMiss(what=slip.what, cause=cause, surely_wrong=slip.surely_wrong), trial))
        return made

    def _hand_in(self, task: Task, passed: Sequence[Trial], made: Sequence[tuple[NearMiss, Trial]]) -> None:
        state, accepted = self.state, [(miss, trial) for miss, trial in made if not miss.cause]
        self.hand_on()
        if wrong := [(miss, trial) for miss, trial in accepted if miss.surely_wrong]:
            state.faulted.append(contract_of(task))
            evidence = f"The goal accepts a robot that {', and one that '.join(miss.what for miss, _ in wrong)}."
            self.reopen("contract", "certification", evidence, frames.sheet(wrong[0][1].rollout))
            return
        doubts = [Exhibit(seed=trial.seed, near_miss=miss.what) for miss, trial in accepted]
        state.near_misses = [miss for miss, _ in made]
        # In an order that does not tell which are the expert's own.
        own = [Exhibit(seed=each.seed) for each in passed[-OWN_EXHIBITS:]]
        state.exhibits = sorted([*own, *doubts], key=Exhibit.digest)
        state.sittings.pop("reviewer", None)

    def _try(self, wish: TryExpert) -> Said:
        task, trials = self._task(), list[Trial]()
        for seed in dict.fromkeys(wish.seeds):
            trials.append(self.bench.run(task, seed))
            if len(trials) == FIRST_SEEDS and all(each.cause for each in trials):
                break
        if any(each.cause for each in trials):
            raise Refusal(*_report(trials))
        return _report(trials)

    def _look(self, wish: Look) -> Said:
        return [frames.closer(self.bench.run(self._task(), wish.seed).rollout, wish.seconds, wish.side)]


def the_objects(bench: Bench, task: Task) -> Said:
    """What the expert writer is told of a task: from its parsed objects, as a comment in a file might tell the goal."""
    trials = [idle(bench, task, seed) for seed in range(3)]
    starts, labels = [each.rollout for each in trials], narration.drawn_kinds(task, trials[0])
    specs = {name: task.axes.of(name).kinds(spec)[labels.get(name, "")] for name, spec in task.objects.items()}
    rig = starts[0].model.rig
    ahead = math.cos(rig.workspace.yaw), math.sin(rig.workspace.yaw)
    yield f"\nThe instruction, as data: {quoted(task.instruction)}"
    yield (
        f"In the world the table is at z = {rig.table.height:.3f}, away from the robot is {narration.figures(ahead)}, "
        f"and its left is {narration.figures((-ahead[1], ahead[0]))}. An episode may last {task.time_limit:g} s."
    )
    yield "The objects in seed 0, with the edges of the box round each, and parts in their object's frame:"
    for item in starts[0].model.objects:
        role = narration.colour_of(specs[item.name]) if item.name in specs else "a distractor, "
        yield f"  {narration.the_item(item)}; {role}at {narration.figures(item.links[0].pose.xyz)}"
    varied = [
        f"{name} {narration.figures(axis.ends)}" if isinstance(axis, Numbers) else name
        for name, axis in task.axes.named().items()
    ]
    scatter = f"each object's place by ±{task.variation.xy:g} m and ±{task.variation.yaw:.2f} rad"
    yield f"What varies: {', '.join([scatter, *varied])}."
    for probe in bench.qualify(task).refusals:
        yield f"A probe found that the robot cannot {probe}"
    yield from (f"Seeds 0 to 2 at the start. {frames.VIEWS}", frames.layouts(starts))


def _report(trials: Sequence[Trial]) -> Said:
    failed = [each for each in trials if each.cause]
    causes = Counter(str(each.cause) for each in failed)
    yield f"{len(trials) - len(failed)} of {len(trials)} seeds passed{f'; {_tally(causes)}' if failed else ''}."
    yield from (f"Seed {each.seed}: {_verdict(each)}" for each in failed)
    for trial in list({each.cause: each for each in reversed(failed)}.values())[:MOST_TRACES] or trials[:1]:
        yield from _trace(trial)
        if trial.requests:
            yield frames.sheet(trial.rollout)


def _verdict(trial: Trial) -> str:
    if trial.broke:
        return f"the plan broke off, `{trial.broke.cause}`: {trial.broke.detail}"
    unmet = [f"the outcome is not what was asked, `{each.cause}`" for each in trial.unmet[:1]]
    return "; ".join([*unmet, *(f"the audit `{each.cause}` fails: {each.detail}" for each in trial.audits)])


def _trace(trial: Trial) -> Iterator[str]:
    drawn = {name: value for name, value in trial.draws.items() if not name.endswith((".x", ".y", "wording"))}
    drawn = {name: value for name, value in drawn.items() if not name.startswith("scene.")}
    yield f"\nSeed {trial.seed}, which drew {quoted(drawn)}. Requests:"
    yield from (*narration.requests(trial), "Objects, in the world:", *narration.states(trial.rollout))
    if trial.printed:
        yield f"It printed: {quoted(trial.printed[-LONGEST_PRINT:])}"


def _tally(causes: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {cause}" for cause, count in Counter(causes).most_common())
