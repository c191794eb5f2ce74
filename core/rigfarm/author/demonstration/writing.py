"""`SCENE/task`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from rigfarm.author.demonstration.cast import Unfit, cast
from rigfarm.author.demonstration.goals import clauses
from rigfarm.author.demonstration.script import script
from rigfarm.author.demonstration.steps import Act, acts_of
from rigfarm.model import TABLE, WORLD, Goal, Rig, Scene, SceneObject, write_atomically
from rigfarm.model.goal.contact import ROBOT
from rigfarm.model.objects import ObjectSpec
from rigfarm.model.semantics import Semantics
from rigfarm.model.task import TaskFile
from rigfarm.simulate.resolution import in_scene

SECONDS_AN_ACT = 15
MASSES, FRICTIONS = (0.75, 1.25), (0.5, 0.8)


def write_task(folder: Path, semantics: Semantics, scene: Scene, rig: Rig, *, holds: bool = True) -> list[str]:
    """Write the task that repeats a demonstration, and return what the user should know.

    Unless it shows rigid things being moved, nothing is written, and the one message says what it does show.
    Without `holds`, no arm steadies anything.
    """
    things = {thing.name: thing for thing in scene.objects}
    frame, two_arms = in_scene(rig, scene).workspace, sum(bool(arm.grip) for arm in rig.arms) > 1
    try:
        _check(semantics, things)
        specs = cast(semantics, things, frame)
        acts = acts_of(semantics, things, frame.yaw, two_arms and holds)
        task, goal = _task(semantics, specs, acts), {"version": 1, "all": clauses(acts, specs)}
        TaskFile.model_validate(task), Goal.model_validate(goal)
    except (Unfit, ValidationError) as error:
        why = str(error) if isinstance(error, Unfit) else f"it is beyond a task's limits ({_first(error)})"
        seen = f'What was seen: "{semantics.instruction}" ' if semantics.subgoals else ""
        return [f'No task was written, as {why}. {seen}An agent can write one: rigfarm author "REQUEST" --scene SCENE.']
    for name, text in {"expert.py": script(acts), "goal.yaml": _yaml(goal), "task.yaml": _yaml(task)}.items():
        write_atomically(folder / name, text)
    unheld = "the other hand moves nothing else meanwhile" if holds else "the robot managed only without that"
    return list(_omissions(semantics, acts, unheld if two_arms else "the rig has one arm"))


def _check(semantics: Semantics, things: Mapping[str, SceneObject]) -> None:
    for actor in semantics.objects:
        if actor.name not in things:
            raise Unfit(f'the scene has no shape for "{actor.name}"')
        if actor.name in (TABLE, WORLD, ROBOT):
            raise Unfit(f'an object is called "{actor.name}", which is taken')
    for each in semantics.subgoals:
        plain = each.action == "hold" or (each.action == "move" and each.goal.type not in ("held", "changed"))
        if not plain or semantics.actor(each.object).type != "rigid":
            raise Unfit(f'the {each.hand} hand does more to "{each.object}" than to move it as a rigid thing')
    if not any(each.action == "move" for each in semantics.subgoals):
        raise Unfit("nothing is moved")


def _task(semantics: Semantics, specs: Mapping[str, ObjectSpec], acts: Sequence[Act]) -> dict[str, Any]:
    def unseen(name: str) -> dict[str, Any]:
        masses = [max(round(share * dict(specs[name])["mass"], 4), 0.001) for share in MASSES]
        return {
            "mass": {"range": masses, "reason": "A video does not show what a thing weighs."},
            "friction": {"range": list(FRICTIONS), "reason": "A video does not show how slick a thing is."},
        }

    return {
        "version": 1,
        "instruction": semantics.instruction,
        "objects": {
            name: {"kind": dict(spec)["kind"], **spec.model_dump(mode="json", exclude_defaults=True)}
            for name, spec in specs.items()
        },
        "from_scene": [name for name, spec in specs.items() if not spec.holder],
        "time_limit": min(SECONDS_AN_ACT * (len(acts) + 2), 600),
        "axes": {
            "objects": {act.step.subgoal.object: unseen(act.step.subgoal.object) for act in acts if act.step.put},
            "tempo": {"range": [0.9, 1.1], "reason": "Progress should be read from the pictures, not from the clock."},
            "start_pose": {"range": [0, 0.08], "reason": "A real arm is never left quite at home."},
        },
    }


def _omissions(semantics: Semantics, acts: Sequence[Act], why: str) -> Iterator[str]:
    kept = [act.step.subgoal for act in acts]
    for each in semantics.subgoals:
        if each not in kept:
            yield f'The task leaves out that the {each.hand} hand holds "{each.object}", as {why}.'
        elif each.goal.description:
            yield f'The task sets "{each.object}" down on the side that it stood on. The video: {each.goal.description}'


def _first(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"


class _Dumper(yaml.SafeDumper):
    """Each object, predicate and axis on a line of its own."""

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        line = any(isinstance(mapping.get(key), str) for key in ("kind", "type", "reason")) and "events" not in mapping
        return super().represent_mapping(tag, mapping, True if line else flow_style)


def _yaml(content: Mapping[str, Any]) -> str:
    return yaml.dump(content, Dumper=_Dumper, default_flow_style=None, sort_keys=False, allow_unicode=True, width=200)
