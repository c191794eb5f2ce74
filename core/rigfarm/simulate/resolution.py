"""The one place where a rig, a scene, a task and a seed become an episode."""

from dataclasses import dataclass

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import WORLD, EpisodeModel, Item, Rig, Scene, Task, random_stream
from rigfarm.model.axes import OBJECT_STEPS, Draws, Numbers, changed, pick
from rigfarm.model.episode import Manner
from rigfarm.simulate.binding import settled_in
from rigfarm.simulate.doubts import Doubts
from rigfarm.simulate.footprints import built
from rigfarm.simulate.layout import scatter, strew
from rigfarm.simulate.site import Site, facing, find_site
from rigfarm.simulate.staging import left_out, off_home, watched


@dataclass(frozen=True)
class Resolution:
    """An episode, and the value that each axis took in it."""

    model: EpisodeModel
    draws: Draws


def resolve(rig: Rig, scene: Scene | None, task: Task, seed: int) -> EpisodeModel:
    """The episode of an attempt's seed. Raises `InputError` where no seed could give one."""
    return resolved(rig, scene, task, seed).model


def resolved(rig: Rig, scene: Scene | None, task: Task, seed: int) -> Resolution:
    """The same, with what was drawn."""
    rig, task = setting(rig, scene, task)
    site, drawing = find_site(rig, task), _Drawing(task, seed)
    if scene:
        doubts = Doubts(scene, seed)
        rig = doubts.applied(rig)
        drawing.draws |= doubts.draws
    rig = drawing.rig(rig)
    objects = drawing.objects(site, rig.table.height)
    model = EpisodeModel(
        rig=drawing.camera(rig, site),
        objects=(*objects, *drawing.distractors(rig, objects)),
        instruction=drawing.instruction(),
        manner=drawing.manner(),
        time_limit=task.time_limit,
    )
    return Resolution(model, drawing.draws)


def setting(rig: Rig, scene: Scene | None, task: Task) -> tuple[Rig, Task]:
    """What all attempts share: the rig in its Scene, and the task without the axes that cannot vary there."""
    if not any(arm.grip for arm in rig.arms):
        raise InputError(f'The rig "{rig.name}" has no gripper, so it cannot do "{task.name}". It can be calibrated.')
    if unused := left_out(rig, scene, task):
        task = task.but(axes=task.axes.but(**dict.fromkeys(unused)))
    return (in_scene(rig, scene), settled_in(scene, task)) if scene else (rig, task)


def in_scene(rig: Rig, scene: Scene) -> Rig:
    """A rig that stands and behaves as the real one, with the Scene's table and cameras.

    Of its own cameras, the real ones that ride on an arm stay. Its workspace is where the real objects were.
    """
    links = {WORLD, *(link.name for link in rig.links)}
    for name, camera in scene.cameras.items():
        if camera.parent not in links:
            problem = f'the rig "{rig.name}" has no link "{camera.parent}"'
            raise InputError(f"scene.json: cameras.{name}.parent: {problem}. Use the rig that it was calibrated with.")
    # The corrections come second, since they adjust the channels that the behaviour brings.
    rig = scene.corrected(scene.behaviour.applied(rig) if scene.behaviour else rig)
    if scene.objects:
        rig = rig.but(workspace=facing(rig, np.median([each.position[:2] for each in scene.objects], axis=0)))
    riding = {name: each for name, each in rig.cameras.items() if not each.fixed and name not in rig.placeholders}
    real = {name: camera.camera() for name, camera in scene.cameras.items()}
    cameras = real | {name: camera for name, camera in riding.items() if name not in real}
    return rig.but(cameras=cameras, placeholders=(), table=scene.table.table())


class _Drawing:
    """One attempt's draws, each from the stream that bears its axis's name."""

    def __init__(self, task: Task, seed: int) -> None:
        self._task, self._axes, self._seed = task, task.axes, seed
        self.draws: dict[str, float | str] = {}

    def rig(self, rig: Rig) -> Rig:
        if axis := self._axes.table_height:
            rig = rig.but(table=rig.table.but(height=rig.table.height + self._number("table_height", axis)))
        if axis := self._axes.tempo:
            rig = rig.but(tempo=rig.tempo * self._number("tempo", axis))
        if axis := self._axes.start_pose:
            rig = off_home(rig, self._number("start_pose", axis), self._stream("start_pose/joints"))
        return rig

    def camera(self, rig: Rig, site: Site) -> Rig:
        view = self._axes.camera
        return watched(rig, site, view, self._number("camera", view)) if view else rig

    def objects(self, site: Site, height: float) -> list[Item]:
        specs = self._task.objects
        at = {name: spec.at for name, spec in specs.items()}
        if layouts := self._axes.layout:
            at |= layouts.choices[self._word("layout", list(layouts.choices))]
        items = {name: self._object(name) for name in specs}
        placed, shifts = scatter(self._task, items, at, site, height, random_stream(self._seed, "layout"))
        for name, shift in zip(specs, shifts.round(5).tolist(), strict=True):
            for field, value, most in zip(("x", "y", "yaw"), shift, self._task.spread(name), strict=True):
                if most:
                    self.draws[f"{name}.{field}"] = value
        return list(placed.values())

    def distractors(self, rig: Rig, objects: list[Item]) -> list[Item]:
        if not (axis := self._axes.distractors):
            return []
        count = int(self._number("distractors", axis, steps=int(np.ptp(axis.ends)) + 1))
        random = self._stream("distractors/places")
        names = random.permutation(list(axis.objects))[:count].tolist()
        placed = strew(rig, objects, [built(axis.objects[name], name) for name in names], axis.clearance, random)
        self.draws["distractors"] = len(placed)
        return placed

    def instruction(self) -> str:
        if not self._axes.wording:
            return self._task.instruction
        sentence = self._word("wording", list(self._axes.wording.choices))
        for name in self._task.objects:
            if label := self.draws.get(f"{name}.kind"):
                sentence = sentence.replace(f"{{{name}}}", str(label))
        return sentence

    def manner(self) -> Manner:
        manner = Manner()
        if axis := self._axes.lift:
            manner = manner.but(lift=self._number("lift", axis))
        for name in ("grasp", "aim"):
            if axis := getattr(self._axes, name):
                seed = int(self._stream("grasp/choice").integers(1 << 31))
                manner = manner.but(**{name: self._number(name, axis)}, seed=seed)
        return manner

    def _object(self, name: str) -> Item:
        own = self._axes.of(name)
        kinds = own.kinds(self._task.objects[name])
        spec = kinds[self._word(f"{name}.kind", list(kinds)) if own.kind else ""]
        numbers = {field: self._number(f"{name}.{field}", axis, OBJECT_STEPS) for field, axis in own.numbers.items()}
        return built(changed(spec, numbers), name)

    def _number(self, name: str, axis: Numbers, steps: int | None = None) -> float:
        value = self.draws[name] = axis.draw(self._stream(name), steps)
        return value

    def _word(self, name: str, choices: list[str]) -> str:
        value = self.draws[name] = str(pick(choices, self._stream(name)))
        return value

    def _stream(self, name: str) -> np.random.Generator:
        return random_stream(self._seed, f"axes/{name}")
