"""The objects that a task's axes can give, at their extremes."""

from rigfarm.errors import InputError
from rigfarm.model import Item, Task
from rigfarm.model.axes import changed
from rigfarm.model.fittings import DOCK
from rigfarm.simulate.footprints import built


def largest(task: Task, name: str) -> dict[str, Item]:
    """Each kind of an object, by label, with every number at the top of its range but friction, at the bottom."""
    own = task.axes.of(name)
    numbers = {field: axis.ends[field != "friction"] for field, axis in own.numbers.items()}
    return {label: built(changed(spec, numbers), name) for label, spec in own.kinds(task.objects[name]).items()}


def check_kinds(task: Task) -> None:
    """Raise `InputError` for an object that the goal or another object could not use in the way that it means to."""
    kinds = {name: largest(task, name) for name in task.objects}
    usual = {name: next(iter(items.values())) for name, items in kinds.items()}
    for name, items in kinds.items():
        for label, item in items.items():
            path = f"{task.name}/task.yaml: " + (
                f"axes.objects.{name}.kind.choices.{label}" if label else f"objects.{name}"
            )
            if DOCK not in item.parts and any(spec.docked == name for spec in task.objects.values()):
                raise InputError(f"{path}: an object is `docked` in it, and a {item.kind} has no dock.")
            for predicate in task.goal.all if label else ():
                if name in predicate.objects() and (objection := predicate.objection(usual | {name: item})):
                    raise InputError(f"{path}: the goal could never hold of it: {objection}.")
