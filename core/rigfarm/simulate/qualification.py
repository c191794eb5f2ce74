"""Whether a rig and a simulator can do a task's skills at all, found out before any attempt."""

import contextlib
import hashlib
import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import (
    Arm,
    Data,
    EpisodeModel,
    Floats,
    Frame,
    Item,
    Rig,
    Scene,
    Task,
    cache_folder,
    forward_kinematics,
    random_stream,
    write_atomically,
)
from rigfarm.model.goal.carrying import Carried
from rigfarm.model.goal.working import Position
from rigfarm.motion import kinematics_of
from rigfarm.protocols import Simulator
from rigfarm.simulate.capabilities import require
from rigfarm.simulate.footprints import built
from rigfarm.simulate.layout import scatter
from rigfarm.simulate.probes.finding import Finding
from rigfarm.simulate.probes.lifting import lift
from rigfarm.simulate.probes.pinching import cloth_pinch
from rigfarm.simulate.probes.working import undock, wield, work
from rigfarm.simulate.resolution import setting
from rigfarm.simulate.site import find_site
from rigfarm.simulate.variants import largest

LAYOUTS = 3
"""How many a part is tried in, so that one awkward layout refuses nothing."""

Skill = Literal["simulate", "lift", "pull", "pinch"]


class Probe(Data):
    """One skill, tried on one object."""

    skill: Skill
    object: str
    """With its part, and the label of its kind."""
    arm: str | None = None
    passed: bool
    detail: str
    remedy: str = ""

    def __str__(self) -> str:
        arm = f' with the arm "{self.arm}"' if self.arm else ""
        return f"{self.skill} {self.object}{arm}: {self.detail}. {self.remedy}".rstrip()


class Qualification(Data):
    """A farm's `qualification.json`."""

    version: Literal[1] = 1
    task: str
    rig: str
    simulator: str
    probes: tuple[Probe, ...]
    """Arms are tried from the nearest on, until one can."""

    @property
    def refusals(self) -> list[Probe]:
        """The nearest arm's probe of each thing that no arm can do."""
        settled, found = {(probe.skill, probe.object) for probe in self.probes if probe.passed}, []
        for probe in self.probes:
            if (probe.skill, probe.object) not in settled:
                settled.add((probe.skill, probe.object))
                found.append(probe)
        return found

    def require(self) -> None:
        """Raise `RigfarmError` unless some arm passed each probe."""
        if self.refusals:
            heading = f'The rig "{self.rig}" in "{self.simulator}" does not qualify for "{self.task}":'
            raise RigfarmError("\n  ".join([heading, *(f"cannot {probe}" for probe in self.refusals)]))


def qualify(rig: Rig, scene: Scene | None, task: Task, simulator: Simulator) -> Qualification:
    """Probe each skill that the task's goal and objects call for. A pass is cached; a failure is tried anew."""
    rig, task = setting(rig, scene, task)
    parts = (_code(Path(inspect.getfile(type(simulator))).parent), simulator.name, rig.digest(), task.digest())
    key = hashlib.sha256(" ".join([*parts, *sorted(simulator.capabilities)]).encode()).hexdigest()[:32]
    path = cache_folder() / "qualifications" / f"{key}.json"
    with contextlib.suppress(OSError, ValidationError):
        return Qualification.model_validate_json(path.read_bytes())
    prober = _Prober(rig, task, simulator)
    probes = tuple(prober.unsimulated()) or tuple(prober.skills())
    found = Qualification(task=task.name, rig=rig.name, simulator=simulator.name, probes=probes)
    if not found.refusals:
        with contextlib.suppress(OSError):
            write_atomically(path, found.model_dump_json())
    return found


class _Prober:
    """Every object is tried in each of its kinds, as large, heavy and slippery as its axes allow."""

    def __init__(self, rig: Rig, task: Task, simulator: Simulator) -> None:
        self._rig, self._task, self._simulator = rig, task, simulator
        self._site = find_site(rig, task)
        self._kinds = {name: largest(task, name) for name in task.objects}
        self._lifts: dict[object, Finding] = {}

    def unsimulated(self) -> Iterator[Probe]:
        """The objects that the simulator has no physics for."""
        empty = EpisodeModel(rig=self._rig, objects=(), instruction="")
        require(self._simulator, empty)
        distractors = self._task.axes.distractors.objects if self._task.axes.distractors else {}
        kinds = self._kinds | {name: {"": built(spec, name)} for name, spec in distractors.items()}
        for name, label, item in _each(kinds):
            try:
                require(self._simulator, empty.but(objects=(item,)))
            except InputError as error:
                detail, _, remedy = str(error).partition(". ")
                detail = detail[0].lower() + detail[1:]
                yield Probe(skill="simulate", object=_title(name, label), passed=False, detail=detail, remedy=remedy)

    def skills(self) -> Iterator[Probe]:
        for name, label, item in _each(self._kinds):
            about = [predicate for predicate in self._task.goal.all if predicate.object == name]
            if item.cloth:
                yield from self._until_one_can("pinch", name, label, partial(self._pinch, item))
            elif item.magnet:
                yield from self._until_one_can("pull", name, label, partial(self._undock, item))
            elif any(isinstance(predicate, Carried) for predicate in about):
                yield from self._until_one_can("lift", name, label, partial(self._lift, item))
            for part in dict.fromkeys(each.part for each in about if isinstance(each, Position) and each.bounds[0] > 0):
                yield from self._until_one_can("pull", name, label, partial(self._work, item, part), part)

    def _until_one_can(
        self, skill: Skill, name: str, label: str, probe: Callable[[Arm], Finding], part: str | None = None
    ) -> Iterator[Probe]:
        there = self._place(self._kinds[name][label], part)
        arms = [arm for arm in self._rig.arms if arm.grip]
        for arm in sorted(arms, key=lambda arm: math.dist(kinematics_of(self._rig, arm).shoulder[:2], there)):
            finding = probe(arm)
            yield Probe(skill=skill, object=_title(name, label, part), arm=arm.name, **finding._asdict())
            if finding.passed:
                return

    def _place(self, item: Item, part: str | None) -> Floats:
        """The x and y of an object or a part, in the first layout."""
        there = next(self._layouts(item)).item(item.name)
        frame = there.parts[part] if part else Frame(link=item.name)
        return (forward_kinematics(there.links, {})[frame.link] @ frame.pose.matrix)[:2, 3]

    def _lift(self, item: Item, arm: Arm) -> Finding:
        if "grip" in item.parts:
            return wield(self._layouts(item), arm, item, self._simulator)
        # Objects that differ only in their looks lift alike.
        key = (arm.name, *((link.inertia, link.colliders) for link in item.links))
        if key not in self._lifts:
            self._lifts[key] = lift(self._rig, arm, item, self._simulator)
        return self._lifts[key]

    def _pinch(self, item: Item, arm: Arm) -> Finding:
        if why := cloth_pinch(self._rig, arm, item, self._simulator):
            remedy = f"Use another gripper, or if it slips raise `force` or `friction` in `arms.{arm.name}.grip`."
            return Finding(False, why.rstrip("."), remedy)
        return Finding(True, "it lifts the cloth by friction")

    def _undock(self, item: Item, arm: Arm) -> Finding:
        return undock(self._layouts(item), arm, item, self._simulator)

    def _work(self, item: Item, part: str, arm: Arm) -> Finding:
        return work(self._layouts(item), arm, item, part, self._simulator)

    def _layouts(self, item: Item) -> Iterator[EpisodeModel]:
        task = self._task
        items = {name: next(iter(kinds.values())) for name, kinds in self._kinds.items()} | {item.name: item}
        at = {name: spec.at for name, spec in task.objects.items()}
        at |= next(iter(task.axes.layout.choices.values())) if task.axes.layout else {}
        for seed in range(LAYOUTS):
            placed, _ = scatter(task, items, at, self._site, self._rig.table.height, random_stream(seed, "probes"))
            yield EpisodeModel(rig=self._rig, objects=tuple(placed.values()), instruction="")


def _each(kinds: Mapping[str, Mapping[str, Item]]) -> Iterator[tuple[str, str, Item]]:
    return ((name, label, item) for name, items in kinds.items() for label, item in items.items())


def _title(name: str, label: str, part: str | None = None) -> str:
    return (f"{name}'s {part}" if part else name) + (f' as "{label}"' if label else "")


@cache
def _code(simulator: Path) -> str:
    """A pass under other code is not this code's."""
    core = Path(__file__).parents[1]
    files = [
        *simulator.glob("*.py"),
        *(path for each in ("model", "motion", "simulate") for path in (core / each).rglob("*.py")),
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()
