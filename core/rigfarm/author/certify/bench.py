"""Where a draft is loaded and run, as a farm would run it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rigfarm.author.certify.certificate import hashes_of
from rigfarm.author.toolbox import Toolbox
from rigfarm.errors import InputError
from rigfarm.expert import World
from rigfarm.expert.messages import Reply, Snapshot
from rigfarm.expert.requests import Request
from rigfarm.model import EpisodeModel, Failure, Rig, Rollout, Scene, Task, write_atomically
from rigfarm.model.axes import Draws
from rigfarm.protocols import Simulator
from rigfarm.simulate import Expert, Qualification, execute, expert_for, load_task, qualify, resolved
from rigfarm.verify import audit, judge

TASK, GOAL, EXPERT = "task.yaml", "goal.yaml", "expert.py"
IDLE_EXPERT = "def solve(world):\n    return\n"
REMEMBERED = 32

Acting = Callable[[World], Iterable[Request]]
"""An expert of our own, which needs no sandbox."""


@dataclass(frozen=True)
class Trial:
    """One episode, and all that was found of it."""

    seed: int
    rollout: Rollout
    draws: Draws
    snapshots: list[Snapshot]
    """One before each request, and one after the last unless that failed."""
    requests: list[Request]
    broke: Failure | None
    """Why the expert did not get to its end."""
    unmet: list[Failure]
    """The judge's. Their details tell of the goal, so the expert writer is never shown them."""
    audits: list[Failure]
    printed: str = ""

    @property
    def cause(self) -> str | None:
        """Why a farm would reject it."""
        return next((each.cause for each in (self.broke, *self.unmet, *self.audits) if each), None)


@dataclass
class Bench:
    """A rig in its scene, a simulator, and a folder for drafts."""

    rig: Rig
    scene: Scene | None
    simulator: Simulator
    toolbox: Toolbox
    sandbox: bool
    folder: Path
    _trials: dict[tuple[str, int], Trial] = field(default_factory=dict)

    def load(self, files: Mapping[str, str], *, with_expert: bool = True, renew: bool = False) -> Task:
        """The task that the files make. An `InputError` names them as their writer does, without the folder."""
        for name in (TASK, GOAL, EXPERT):
            write_atomically(self.folder / name, files[name] if with_expert or name != EXPERT else IDLE_EXPERT)
        try:
            self.toolbox.equip(self.folder, renew=renew)
            return load_task(self.folder)
        except InputError as error:
            raise InputError(str(error).replace(f"{self.folder}{os.sep}", "")) from None

    def adopt(self, scene: Scene) -> None:
        """Work in a corrected scene from now on."""
        self.scene = scene
        self._trials.clear()

    def digest(self, task: Task) -> str:
        """A hash of all that a try's outcome depends on, but for its layouts."""
        return hashes_of(task, self.rig, self.scene, self.simulator.name).digest()

    def qualify(self, task: Task) -> Qualification:
        """The probes of the skills that a task calls for, whatever its expert."""
        return qualify(self.rig, self.scene, task.but(expert=IDLE_EXPERT, skills={}), self.simulator)

    def run(self, task: Task, seed: int) -> Trial:
        """The task's own expert, on one layout."""
        key = (task.digest(), seed)
        if key not in self._trials:
            drawn = resolved(self.rig, self.scene, task, seed)
            with expert_for(task, sandbox=self.sandbox) as expert:
                trial = self._trial(task, seed, drawn.model, drawn.draws, expert)
            self._trials[key] = replace(trial, printed=expert.printed)
            if len(self._trials) > REMEMBERED:
                del self._trials[next(iter(self._trials))]
        return self._trials[key]

    def act(self, task: Task, seed: int, acting: Acting, lift: float | None = None) -> Trial:
        """Something else in the expert's place. `lift` is the metres by which it then lifts things."""
        drawn = resolved(self.rig, self.scene, task, seed)
        model = drawn.model.but(manner=drawn.model.manner.but(lift=lift)) if lift else drawn.model
        return self._trial(task, seed, model, drawn.draws, _Actor(acting))

    def _trial(self, task: Task, seed: int, model: EpisodeModel, draws: Draws, expert: Expert) -> Trial:
        witness = _Witness(expert)
        execution = execute(model, self.simulator, witness)
        rollout, broke = execution.rollout, execution.failure
        unmet, audits = judge(task.goal, rollout), audit(rollout)
        return Trial(seed, rollout, draws, witness.snapshots, witness.requests, broke, unmet, audits)


class _Witness:
    def __init__(self, expert: Expert) -> None:
        self._expert, self.snapshots, self.requests = expert, list[Snapshot](), list[Request]()

    def reply(self, snapshot: Snapshot) -> Reply:
        reply = self._expert.reply(snapshot)
        self.snapshots.append(snapshot)
        self.requests += [reply.request] if reply.request else []
        return reply


class _Actor:
    def __init__(self, acting: Acting) -> None:
        self._acting = acting
        self._running: tuple[World, Iterator[Request]] | None = None

    def reply(self, snapshot: Snapshot) -> Reply:
        if self._running is None:
            self._running = (world := World(snapshot)), iter(self._acting(world))
        world, plan = self._running
        world.snapshot = snapshot
        return Reply(request=next(plan, None))
