"""`semantics.yaml`: an agent's changes to what a person was seen to do."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, NonNegativeInt

from rigfarm.author.roles.corrections import Foot, model_labelled, on_table
from rigfarm.errors import InputError, suggest
from rigfarm.model import Data, Name, Provenance, Scene, Vec2, validate
from rigfarm.model.human import Side
from rigfarm.model.reading import parse_yaml
from rigfarm.model.semantics import Actor, Relation, Semantics, Subgoal, role_of, worded

FILE = "semantics.yaml"
GOALS = {"move": ("inside", "on", "beside", "at"), "hold": ("held",)}


class Description(Data):
    """Of one object."""

    noun: str | None = None
    type: Literal["rigid", "articulated", "deformable"] | None = None


class Amendment(Data):
    """One subgoal. What is left out is that of the one that it keeps."""

    keep: NonNegativeInt | None = None
    why: str = Field(default="", max_length=300)
    action: Literal["move", "hold", "articulate", "deform"] | None = None
    hand: Side | None = None
    object: Name | None = None
    frames: tuple[NonNegativeInt, NonNegativeInt] | None = None
    goal: Relation | Literal["held", "changed"] | None = None
    target: Name | None = None
    pixel: Vec2 | None = None
    description: str | None = None


class AmendmentsFile(Data):
    """The file."""

    objects: Mapping[Name, Description] = {}
    subgoals: tuple[Amendment, ...] | None = Field(default=None, min_length=1, max_length=64)


def amended(semantics: Semantics, scene: Scene, renamed: Mapping[str, str], text: str, model: str | None) -> Semantics:
    """For a scene whose objects have been corrected already. `renamed` gives new names by old ones."""
    wishes, names = validate(AmendmentsFile, parse_yaml(text, FILE), FILE), [each.name for each in scene.objects]
    for name in (name for name in wishes.objects if name not in names):
        raise InputError(f'{FILE}: objects: no object "{name}". {suggest(name, names)}')

    def now(name: str | None) -> str | None:
        return renamed.get(name, name) if name else None

    measured = [
        it.but(object=now(it.object), goal=it.goal.but(target=now(it.goal.target))) for it in semantics.subgoals
    ]
    subgoals = [
        _subgoal(wish, measured, scene, semantics.fps, model, f"{FILE}: subgoals.{index}")
        for index, wish in enumerate(wishes.subgoals or ())
    ]
    subgoals = sorted(subgoals or measured, key=lambda each: each.grasp_frame)
    before, actors = {now(each.name): each for each in semantics.objects}, []
    for name in names:
        fields: dict[str, Any] = dict(before.get(name, {}))
        fields |= {"noun": name.replace("_", " ")} if fields.get("name") != name else {}
        fields |= wishes.objects.get(name, Description()).model_dump(exclude_none=True)
        fields |= {"name": name, "role": "static", "support": now(fields.get("support"))}
        actors.append(validate(Actor, fields, f"{FILE}: objects.{name}"))
    actors = [each.but(role=role_of(each.name, actors, subgoals)) for each in actors]
    checked = validate(Semantics, dict(semantics) | {"objects": actors, "subgoals": subgoals}, FILE)
    for each in checked.subgoals:
        wanted = {"articulate": "articulated", "deform": "deformable"}.get(each.action)
        if wanted and checked.actor(each.object).type != wanted:
            raise InputError(f'{FILE}: objects.{each.object}.type: it must be "{wanted}" for "{each.action}".')
    return checked.but(instruction=worded(actors, subgoals))


def _subgoal(
    wish: Amendment, measured: list[Subgoal], scene: Scene, fps: float, model: str | None, where: str
) -> Subgoal:
    given = wish.model_dump(exclude_none=True, exclude={"keep", "why"})
    if wish.keep is not None and wish.keep >= len(measured):
        raise InputError(f"{where}.keep: give a number from 0 to {len(measured) - 1}.")
    kept = None if wish.keep is None else measured[wish.keep]
    if kept and not given:
        return kept
    needed = ("why",) if kept else ("action", "hand", "object", "frames", "goal", "why")
    if missing := [field for field in needed if not getattr(wish, field)]:
        raise InputError(f"{where}: give {', '.join(missing)}.")
    fields, goal = (dict(kept), dict(kept.goal)) if kept else ({}, {})
    fields |= {key: given[key] for key in ("action", "hand", "object") if key in given}
    if wish.frames:
        fields |= dict(zip(("grasp_frame", "release_frame"), wish.frames, strict=True))
        fields["window"] = [round(frame / fps, 3) for frame in wish.frames]
    if wish.goal:
        goal |= {"type": wish.goal, "target": None if wish.goal in ("at", "held", "changed") else goal.get("target")}
    goal |= {key: given[key] for key in ("target", "description") if key in given}
    if wish.pixel:
        goal["position"] = on_table(scene, Foot(camera=next(iter(scene.cameras)), pixel=wish.pixel), where)
    if goal["type"] not in (suited := GOALS.get(fields["action"], ("changed",))):
        raise InputError(f'{where}.goal: for "{fields["action"]}", give one of {", ".join(suited)}.')
    if goal["type"] == "changed" and not goal.get("description"):
        raise InputError(f"{where}: give a description.")
    # What was measured of one hand on one thing says nothing of another.
    fields |= {"grasp": None, "path": ()} if given.keys() & {"hand", "object", "frames", "pixel"} else {}
    origin = Provenance(label="assumed", note=model_labelled(model, wish.why))
    return validate(Subgoal, fields | {"goal": goal, "provenance": origin}, where)
