"""A task whose objects are those of a real table."""

import contextlib
import logging
import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from rigfarm.errors import InputError, suggest
from rigfarm.model import Item, Scene, SceneObject, Task
from rigfarm.model.axes import PLACEMENT, Axes, Distractors, Numbers, ObjectAxes, alike
from rigfarm.model.likeness import LIBRARY, extent_of, kind_of, resized
from rigfarm.model.objects import ObjectSpec
from rigfarm.model.task import Place
from rigfarm.simulate.footprints import built
from rigfarm.simulate.rewording import reworded

log = logging.getLogger(__name__)

MAX_INSTRUCTION = 2000
MOST_SIZE_DOUBT = 0.1
"""The share by which a bound object's size is varied at most, however unsure the scene is of it."""
UNSEEN_NUMBERS = ("mass", "friction", "resistance", "softness")
"""What pictures do not tell, so that the task's axes for it still hold."""


def bound(task: Task, scene: Scene | None, bindings: Mapping[str, str], instruction: str | None = None) -> Task:
    """The task with some objects given the shape, size, colour, place and spread of the scene's objects.

    `bindings` holds a scene object's name for a task object's. Without `instruction` the task's own sentences are
    kept, with the words for colours and kinds brought up to date.
    """
    if instruction is not None and not 0 < len(instruction.strip()) <= MAX_INSTRUCTION:
        raise InputError(f"--instruction: expected a sentence, of up to {MAX_INSTRUCTION} characters.")
    real = _look_up(task, scene, bindings)
    specs = {**task.objects, **{name: _like(task, name, thing) for name, thing in real.items()}}
    _check_goal(task, specs, bindings)
    sentence, wording = reworded(task, specs, list(real)) if instruction is None else (instruction.strip(), None)
    places = {name: _place(task, name, specs[name], thing) for name, thing in real.items() if not specs[name].holder}
    axes = _axes(task, specs, real).but(wording=wording)
    return task.but(objects=specs, places={**task.places, **places}, axes=axes, instruction=sentence)


def settled_in(scene: Scene, task: Task) -> Task:
    """The task with its objects `from_scene` in their places. Those that are bound stay so."""
    things = (thing for thing in scene.objects if thing.name in task.from_scene)
    places = {thing.name: _place(task, thing.name, task.objects[thing.name], thing) for thing in things}
    return task.but(places={**places, **task.places}) if places else task


def _look_up(task: Task, scene: Scene | None, bindings: Mapping[str, str]) -> dict[str, SceneObject]:
    if bindings and scene is None:
        raise InputError("--bind names an object of a scene, so it needs --scene.")
    things, uses = {thing.name: thing for thing in (scene.objects if scene else ())}, Counter(bindings.values())
    for name, other in bindings.items():
        option = f"--bind {name}={other}"
        if name not in task.objects:
            swapped = f" The task's object comes first: --bind {other}={name}." if other in task.objects else ""
            problem = f'the task "{task.name}" has no object "{name}"'
            raise InputError(f"{option}: {problem}. {suggest(name, task.objects)}{swapped}")
        if not things:
            raise InputError(f"{option}: the scene has no objects. Add them to `objects` in its scene.json.")
        if other not in things:
            raise InputError(f'{option}: the scene has no object "{other}". {suggest(other, things)}')
        if uses[other] > 1:
            raise InputError(f'{option}: "{other}" is bound more than once, but only one thing can stand in its place.')
    return {name: things[other] for name, other in bindings.items()}


def _like(task: Task, name: str, thing: SceneObject) -> ObjectSpec:
    """Of the real object's kind, unless that lacks something that the task's object is there for."""
    written = task.objects[name]
    own = next((each for each in task.axes.of(name).kinds(written).values() if kind_of(each) == thing.kind), None)
    spec = own or LIBRARY[thing.kind](**{field: getattr(written, field) for field in PLACEMENT})
    if not own and (lacking := _features(built(written, name)) - _features(built(spec, name))):
        message = 'The scene takes "%s" for a %s, which has no %s. So "%s" stays a %s, and takes its size and colour.'
        log.warning(message, thing.name, thing.kind, min(lacking), name, kind_of(written))
        spec = written
    looks: dict[str, Any] = {"color": thing.color}
    if kind_of(spec) == "button":
        looks |= {"case": "round" if thing.yaw is None else "box", "case_color": thing.base_color or thing.color}
    length, width, height = thing.size
    try:
        return resized(spec.but(**looks), (width, length, height) if _crosswise(spec) else thing.size)
    except ValidationError as error:
        size = " x ".join(f"{1000 * side:.0f}" for side in thing.size)
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(
            f"--bind {name}={thing.name}: a {kind_of(spec)} cannot be {size} mm: {reason}. "
            "Bind another object, or correct its `kind` or `size` in scene.json."
        ) from None


def _features(item: Item) -> set[str]:
    others = {"inside": item.cavity, "cloth": item.cloth, "display": item.display, "magnet": item.magnet}
    return {*item.parts, *(word for word, has in others.items() if has)}


def _crosswise(spec: ObjectSpec) -> bool:
    """Whether its longer side is its y, as a cabinet's is."""
    x, y, _ = extent_of(spec)
    return bool(y > 1.1 * x)


def _place(task: Task, name: str, spec: ObjectSpec, thing: SceneObject) -> Place:
    turn = math.pi / 2 * _crosswise(spec)
    x, y, yaw = thing.spread or task.spread(name)
    if thing.yaw is None:
        return Place(xy=thing.position[:2], spread=(x, y, task.variation.yaw))
    return Place(xy=thing.position[:2], yaw=thing.yaw + turn, spread=(x, y, yaw))


def _check_goal(task: Task, specs: Mapping[str, ObjectSpec], bindings: Mapping[str, str]) -> None:
    items = {name: built(spec, name) for name, spec in specs.items()}
    for predicate in task.goal.all:
        name = next((each for each in predicate.objects() if each in bindings), None)
        if name and (objection := predicate.objection(items)):
            raise InputError(f"--bind {name}={bindings[name]}: the goal could never hold of it: {objection}.")


def _axes(task: Task, specs: Mapping[str, ObjectSpec], real: Mapping[str, SceneObject]) -> Axes:
    """Without what the real objects settle, and with what they leave open."""
    axes, kinds = task.axes, Counter(kind_of(specs[name]) for name in real)
    objects = dict(axes.objects)
    for name, thing in real.items():
        numbers = _unseen(axes.of(name), task.objects[name], specs[name])
        # Two of a kind may have to fit each other, as cups that nest do.
        if kinds[kind_of(specs[name])] == 1:
            numbers |= _size_axis(thing)
        objects[name] = ObjectAxes(**{key: axis for key, axis in numbers.items() if _suits(key, axis, specs[name])})
    settled = bool(real) and all(name in real or spec.holder for name, spec in specs.items())
    distractors = axes.distractors and _unlike(axes.distractors, [specs[name] for name in real])
    return axes.but(objects=objects, layout=None if settled else axes.layout, distractors=distractors)


def _unseen(own: ObjectAxes, before: ObjectSpec, after: ObjectSpec) -> dict[str, Numbers]:
    numbers = {field: axis for field, axis in own.numbers.items() if field in UNSEEN_NUMBERS}
    if mass := numbers.get("mass"):
        factor = dict(after)["mass"] / dict(before)["mass"]
        numbers["mass"] = mass.but(range=[max(round(end * factor, 4), 0.001) for end in mass.ends], choices=None)
    return numbers


def _size_axis(thing: SceneObject) -> dict[str, Numbers]:
    doubt = min(thing.provenance["size"].uncertainty.get("m", 0) / max(thing.size), MOST_SIZE_DOUBT)
    reason = f'The recording gives the size of "{thing.name}" only so well.'
    return {"size": Numbers(range=(round(1 - doubt, 3), round(1 + doubt, 3)), reason=reason)} if doubt > 0.005 else {}


def _suits(field: str, axis: Numbers, spec: ObjectSpec) -> bool:
    with contextlib.suppress(ValueError):
        Axes(objects={"it": ObjectAxes.model_validate({field: axis})}).check({"it": spec})
        return True
    return False


def _unlike(axis: Distractors, specs: list[ObjectSpec]) -> Distractors | None:
    """The distractors that an instruction can still tell from these objects."""
    kept = {name: each for name, each in axis.objects.items() if not any(alike(each, spec) for spec in specs)}
    if len(kept) >= axis.ends[1]:
        return axis.but(objects=kept) if kept else None
    return axis.but(objects=kept, range=(min(axis.ends[0], len(kept)), len(kept)), choices=None) if kept else None
