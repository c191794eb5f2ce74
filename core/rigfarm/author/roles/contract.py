"""The contract writer: the objects, how they vary, and what success is."""

from collections.abc import Iterator

import numpy as np

from rigfarm.author.certify.bench import GOAL, TASK, Trial
from rigfarm.author.certify.certificate import contract_of
from rigfarm.author.certify.freezing import freeze, idle
from rigfarm.author.certify.records import Frozen
from rigfarm.author.harness.journal import Shown
from rigfarm.author.harness.role import Finish, Refusal, Said, Tools, brief, shown
from rigfarm.author.roles import frames, narration
from rigfarm.author.roles.expert import the_objects
from rigfarm.author.roles.real_objects import real_objects
from rigfarm.author.roles.writer import Look, Writer
from rigfarm.author.toolbox import OBJECT_GUIDE
from rigfarm.model import Data, Task
from rigfarm.simulate.resolution import setting
from rigfarm.simulate.site import find_site

SHOWN_LAYOUTS = 3


class TryContract(Data):
    """Check both files, probe whether the robot can handle the objects, and see three layouts."""


class ContractWriter(Writer):
    """It never sees the expert's code."""

    name, title, writes, kinds = "contract", "contract writer", (TASK, GOAL), ("object", "predicate")
    _checked: Frozen | None = None

    def system(self) -> str:
        """With every object and predicate, and what the robot can be asked to do."""
        entries = self.bench.toolbox.entries(kinds=["skill"])
        skills = [each.name for each in entries if each.usage.startswith("yield arm")]
        return brief(
            "contract",
            objects=self.library("object"),
            predicates=self.library("predicate"),
            skills=", ".join(skills),
            guide=OBJECT_GUIDE,
            examples=self.examples(),
        )

    def opening(self) -> Said:
        """Also the real objects, where there is a scene."""
        yield from self.situation()
        if self.bench.scene:
            yield from real_objects(self.bench.rig, self.bench.scene)

    def handlers(self) -> Tools:
        """Also `try` and `look`."""
        return {**super().handlers(), "try": (TryContract, self._try), "look": (Look, self._look)}

    def finish(self, wish: Finish) -> Said:
        """Freeze the task and the goal."""
        task = self._task()
        self.state.frozen = frozen = self._frozen(task)
        if (expert := self.state.sitting("expert")).conversation:
            expert.news += shown(["The contract writer has finished again.", *the_objects(self.bench, task)])
        self.hand_on()
        return [f"The goal is frozen. It refuses an idle robot and {len(frozen.near_misses) - 1} near misses."]

    def _task(self) -> Task:
        self.require_files()
        return self.bench.load(self.state.files, with_expert=False, renew=True)

    def _frozen(self, task: Task) -> Frozen:
        if contract_of(task) in self.state.faulted:
            raise Refusal("These are the files that were sent back. Change them so that the evidence no longer holds.")
        if not self._checked or (self._checked.task, self._checked.goal) != contract_of(task):
            self._checked = freeze(self.bench, task)
        return self._checked

    def _try(self, wish: TryContract) -> Said:
        task = self._task()
        frozen, refusals = self._frozen(task), self.bench.qualify(task).refusals
        starts = [idle(self.bench, task, seed) for seed in range(SHOWN_LAYOUTS)]
        problems = [*(f"The robot cannot {probe}" for probe in refusals), *self._unsteady(starts)]
        said: tuple[str | Shown, ...] = (
            *(problems or ["The files are sound, and the robot passes the probes."]),
            *(f"The goal refuses a robot that {each.what} ({each.cause})." for each in frozen.near_misses),
            *self._placing(task, starts[0]),
            f"Seeds 0 to {SHOWN_LAYOUTS - 1} at the start. {frames.VIEWS}",
            frames.layouts([each.rollout for each in starts]),
        )
        if problems:
            raise Refusal(*said, "You cannot change the rig. Change the objects, or the expert will fail on them.")
        return said

    def _unsteady(self, starts: list[Trial]) -> Iterator[str]:
        for audit in {each.cause: each for start in starts for each in start.audits}.values():
            yield f"With the robot idle, the audit `{audit.cause}` fails: {audit.detail}."

    def _placing(self, task: Task, start: Trial) -> Iterator[str]:
        rig, task = setting(self.bench.rig, self.bench.scene, task)
        site = find_site(rig, task)
        if abs(np.sin(turn := site.yaw - rig.workspace.yaw)) > 0.5 or site.spread < 1:
            yield (
                f"To be within reach and in view, the layout was turned by {np.degrees(turn):.0f}° and its distances "
                f"scaled by {site.spread:g}. If left, right or distances matter, make it more compact."
            )
        yield "In seed 0, as [ahead, left, up] from the middle of the workspace:"
        for item in start.rollout.model.objects:
            at = narration.seen_from(rig.workspace, item.links[0].pose.xyz, rig)
            yield f"  {narration.the_item(item)}; at {narration.figures(at)}"

    def _look(self, wish: Look) -> Said:
        return [frames.closer(idle(self.bench, self._task(), wish.seed).rollout, wish.seconds[:1], wish.side)]
