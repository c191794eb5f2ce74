"""Designed diversity: what a task varies from one attempt to the next, over what range, and why."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Annotated, Any, Self, get_args, get_type_hints

import numpy as np
from pydantic import ConfigDict, Field, StringConstraints, ValidationError, model_validator

from rigfarm.errors import suggest
from rigfarm.model.camera import Side
from rigfarm.model.data import Data, Name, Vec2
from rigfarm.model.objects import AnyObject, ObjectSpec
from rigfarm.model.objects.spec import Length

Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Draws = Mapping[str, float | str]
"""The value of each axis in one attempt."""

OBJECT_STEPS = 3
"""Values that an object's range takes unless it says otherwise. A hand searches for grasps once for each object."""
MOST_NUMBERS = 6
PLACEMENT = ("at", "yaw", "fixed", "docked", "upon")
_LEAST = 0.001
"""Metres and kilograms: no object's length or mass is less."""
_LIMITS = {
    "table_height": (-0.3, 0.3),
    "grasp": (0, 1),
    "aim": (0, 0.05),
    "lift": (0.02, 0.4),
    "tempo": (0.25, 2),
    "start_pose": (0, 0.5),
    "distractors": (0, 8),
    "camera": (-3.1416, 3.1416),
}


class Axis(Data):
    """Something that varies."""

    reason: Sentence
    """What a policy gains by it. The report shows it."""


class Numbers(Axis):
    """A number, drawn uniformly from a range or from choices."""

    range: Vec2 | None = None
    choices: Annotated[tuple[float, ...], Field(min_length=1, max_length=64)] | None = None
    steps: int | None = Field(default=None, ge=2, le=64)
    """With `range`: how many evenly spaced values it takes, both ends included."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.range is None) == (self.choices is None) or (self.steps and self.choices):
            raise ValueError("give either `range: [least, most]`, with `steps` if you like, or `choices`")
        if self.range and self.range[0] > self.range[1]:
            raise ValueError("`range` is [least, most]")
        return self

    @property
    def ends(self) -> Vec2:
        """The least and the most that it can be."""
        values = self.range or self.choices or ()
        return min(values), max(values)

    def draw(self, random: np.random.Generator, steps: int | None = None) -> float:
        """A value. `steps` holds where the axis has none of its own."""
        steps = self.steps or steps
        values = self.choices or (np.linspace(*self.ends, steps).tolist() if steps else None)
        return float(f"{pick(values, random) if values else random.uniform(*self.ends):.6g}")


class Wording(Axis):
    """Sentences that all ask for the same. `{bread}` stands for the label of the kind that `bread` drew."""

    choices: Annotated[tuple[Sentence, ...], Field(min_length=1, max_length=200)]


class Layouts(Axis):
    """Arrangements, about which `variation` then scatters the objects."""

    choices: Annotated[Mapping[Name, Mapping[Name, Vec2]], Field(min_length=1, max_length=8)]
    """By a label: another `at` for some objects."""


class Kinds(Axis):
    """Objects that take turns in one role. Each is placed as the object in `objects` is."""

    choices: Annotated[Mapping[Name, AnyObject], Field(min_length=1, max_length=16)]
    """By a label."""


class Distractors(Numbers):
    """How many things stand about that the task has no use for."""

    objects: Annotated[Mapping[Name, AnyObject], Field(min_length=1, max_length=32)]
    """What they are chosen from, each at most once."""
    clearance: float = Field(default=0.08, ge=0.01, le=0.5)
    """Metres between each and the task's objects."""


class Viewpoint(Numbers):
    """One more camera, and its bearing in radians: 0 faces the robot from across the task, and +π/2 is on its left."""

    name: Name = "cam_third_person"
    elevation: float = Field(default=0.6, ge=0.1, le=1.4)
    """Radians above the table."""
    distance: float = Field(default=0.9, ge=0.2, le=3)
    """Metres from the middle of the task."""
    width: Side = 640
    height: Side = 480


class ObjectAxes(Data):
    """What varies of one object. Any other key is a numeric field of it, such as `mass` or `friction`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Numbers] = Field(init=False)

    kind: Kinds | None = None
    size: Numbers | None = None
    """A factor on all its lengths. Its mass follows the cube, unless that is an axis too."""

    @property
    def numbers(self) -> dict[str, Numbers]:
        """The numeric axes, in the order in which they are applied."""
        return ({"size": self.size} if self.size else {}) | self.__pydantic_extra__

    def kinds(self, written: ObjectSpec) -> dict[str, ObjectSpec]:
        """What the object may be, by label."""
        placement = {field: getattr(written, field) for field in PLACEMENT}
        choices = self.kind.choices if self.kind else {"": written}
        return {label: spec.but(**placement) for label, spec in choices.items()}

    def corners(self, written: ObjectSpec) -> Iterator[ObjectSpec]:
        """Every kind, at every combination of the ends of the ranges."""
        for spec in self.kinds(written).values():
            for values in product(*(dict.fromkeys(axis.ends) for axis in self.numbers.values())):
                yield changed(spec, dict(zip(self.numbers, values, strict=True)))


class Axes(Data):
    """Each axis has its own random stream, so adding one never changes what another draws."""

    layout: Layouts | None = None
    objects: Mapping[Name, ObjectAxes] = {}
    table_height: Numbers | None = None
    """Metres above the rig's own."""
    grasp: Numbers | None = None
    """How far the planner may stray from its favourite grasp: 0 never, and 1 to any good one."""
    aim: Numbers | None = None
    """Metres by which a reach misses, and is then put right. A policy learns from that how to correct its own."""
    lift: Numbers | None = None
    """Metres by which things are lifted."""
    tempo: Numbers | None = None
    """A factor on the rig's."""
    start_pose: Numbers | None = None
    """Radians by which each joint may start off its home, either way."""
    distractors: Distractors | None = None
    wording: Wording | None = None
    camera: Viewpoint | None = None

    def named(self) -> dict[str, Axis]:
        """The axes that are declared, by the names that their draws have."""
        found: dict[str, Axis] = {}
        for name, own in self.objects.items():
            found |= {f"{name}.{field}": axis for field, axis in {"kind": own.kind, **own.numbers}.items() if axis}
        return found | {name: axis for name, axis in self if isinstance(axis, Axis)}

    def of(self, name: str) -> ObjectAxes:
        """An object's."""
        return self.objects.get(name, _UNVARIED)

    def check(self, objects: Mapping[str, ObjectSpec]) -> None:
        """Raise `ValueError`, naming the field, unless every draw would make sense for these objects."""
        for name, (least, most) in _LIMITS.items():
            if (axis := getattr(self, name)) and not least <= axis.ends[0] <= axis.ends[1] <= most:
                raise ValueError(f"axes.{name}: its values must be from {least} to {most}")
        for label, places in self.layout.choices.items() if self.layout else ():
            _require_objects(f"axes.layout.choices.{label}", places, objects)
        _require_objects("axes.objects", self.objects, objects)
        for name, own in self.objects.items():
            _check_object(f"axes.objects.{name}", own, objects[name])
        if self.distractors:
            roles = {name: list(self.of(name).kinds(spec).values()) for name, spec in objects.items()}
            _check_distractors(self.distractors, roles)
        for index, sentence in enumerate(self.wording.choices if self.wording else ()):
            if unlabelled := [name for name in objects if f"{{{name}}}" in sentence and not self.of(name).kind]:
                raise ValueError(f'axes.wording.choices.{index}: "{unlabelled[0]}" has no `kind` axis to name it by')


_UNVARIED = ObjectAxes()


def pick(values: Sequence[Any], random: np.random.Generator) -> Any:
    """One of some values."""
    return values[int(random.random() * len(values))]


def changed(spec: ObjectSpec, numbers: Mapping[str, float]) -> ObjectSpec:
    """An object with the values that its numeric axes drew."""
    changes: dict[str, Any] = {}
    if (factor := numbers.get("size", 1)) != 1:
        powers = dict.fromkeys(_lengths(type(spec)), 1) | {"mass": 3}
        for field, power in powers.items():
            if (value := getattr(spec, field, None)) is not None:
                changes[field] = np.maximum(np.multiply(value, factor**power), _LEAST).round(6).tolist()
    return spec.but(**changes | {field: value for field, value in numbers.items() if field != "size"})


@cache
def _lengths(kind: type[ObjectSpec]) -> tuple[str, ...]:
    def is_length(hint: Any) -> bool:
        return hint == Length or any(is_length(part) for part in get_args(hint))

    hints = get_type_hints(kind, include_extras=True)
    return tuple(field for field in kind.model_fields if is_length(hints[field]))


def _require_objects(field: str, names: Mapping[str, object], objects: Mapping[str, ObjectSpec]) -> None:
    for name in names:
        if name not in objects:
            raise ValueError(f'{field}: no object "{name}". {suggest(name, objects)}')


def _check_object(path: str, own: ObjectAxes, written: ObjectSpec) -> None:
    if len(own.numbers) > MOST_NUMBERS:
        raise ValueError(f"{path}: at most {MOST_NUMBERS} numbers of one object may vary")
    if own.size and not 0.2 <= own.size.ends[0] <= own.size.ends[1] <= 5:
        raise ValueError(f"{path}.size: it is a factor on the object's lengths, from 0.2 to 5")
    for spec in own.kinds(written).values():
        numeric = [field for field, value in spec if type(value) in (int, float, type(None)) and field not in PLACEMENT]
        valid = list(dict.fromkeys(["kind", *(["size"] if _lengths(type(spec)) else []), *numeric]))
        if own.size and "size" not in valid:
            raise ValueError(f"{path}.size: a {_kind(spec)} cannot be scaled. Vary its `kind`, or one of its numbers")
        for field in own.numbers:
            if field not in valid:
                raise ValueError(f"{path}.{field}: a {_kind(spec)} has no such number. {suggest(field, valid)}")
    try:
        list(own.corners(written))
    except ValidationError as error:
        first = error.errors()[0]
        field = f"{first['loc'][0]} {first['input']}: " if first["loc"] else ""
        raise ValueError(f"{path}: at the ends of its ranges, {field}{first['msg'].lower()}") from None


def _check_distractors(axis: Distractors, roles: Mapping[str, Sequence[ObjectSpec]]) -> None:
    if axis.steps or any(count % 1 for count in axis.choices or axis.ends) or axis.ends[1] > len(axis.objects):
        raise ValueError(f"axes.distractors: count them in whole numbers up to {len(axis.objects)}, with no `steps`")
    for name, spec in axis.objects.items():
        path = f"axes.distractors.objects.{name}"
        if name in (*roles, "table", "world"):
            raise ValueError(f'{path}: the name "{name}" is taken. Choose another')
        if any(spec.at) or spec.yaw or spec.fixed or spec.holder:
            raise ValueError(f"{path}: a distractor is put wherever there is room, so leave out {', '.join(PLACEMENT)}")
        for role, kinds in roles.items():
            if any(alike(spec, other) for other in kinds):
                raise ValueError(f'{path}: no instruction could tell it from "{role}". Change its kind or its colour')


def alike(first: ObjectSpec, second: ObjectSpec) -> bool:
    """Of one kind, and with no word or colour that sets them apart."""
    if type(first) is not type(second):
        return False
    words = any(isinstance(value, str) and value != getattr(second, field) for field, value in first)
    colors = np.array([getattr(spec, "color", None) or (0, 0, 0) for spec in (first, second)])
    return not words and bool(np.ptp(colors, axis=0).max() < 0.25)


def _kind(spec: ObjectSpec) -> str:
    fields = dict(spec)
    return str(fields["tool" if fields["kind"] == "built" else "kind"])
