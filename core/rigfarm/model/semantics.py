"""`scene_semantics.json`: what a person did in a video, in the world of the rig that its Scene was made for.

Objects have the names of the Scene's, which holds their kinds, sizes, colours and starting places. An object's frame is
the middle of its underside, with x along its `yaw` (the world's x if it has none) and z up.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, model_validator

from rigfarm.errors import suggest
from rigfarm.model.data import Data, Name, Vec3
from rigfarm.model.human import HAND_JOINTS, Side
from rigfarm.model.provenance import UNSTATED, Provenance
from rigfarm.model.transforms import Pose

Relation = Literal["inside", "on", "beside", "at"]
"""`at` is a place on the table, near nothing."""
Role = Literal["manipulated", "held", "container", "support", "landmark", "static"]


class Actor(Data):
    """An object's part in the demonstration."""

    name: Name
    noun: str = Field(min_length=1, max_length=80)
    """What an instruction calls it, without an article: "black stapler"."""
    type: Literal["rigid", "articulated", "deformable", "unknown"] = "rigid"
    role: Role
    """`held` is only steadied. A `landmark` is what something is put beside."""
    starts: Literal["on", "inside"] = "on"
    support: Name | None = None
    """What it starts on or inside. None for the table."""
    iou: float | None = Field(default=None, ge=0, le=1)
    """Mean overlap of its fitted shape with its masks, the person's pixels left out."""


class Outcome(Data):
    """What holds of a subgoal's object when it ends. `held` is that it stays where it is, in the hand."""

    type: Relation | Literal["held", "changed"]
    """`changed` is what only words describe, as of something that is opened or folded."""
    target: Name | None = None
    """For `inside`, `on` and `beside`."""
    position: Vec3 | None = None
    """Where the middle of its underside ends, in the world."""
    yaw: float | None = None
    """Its heading then. None for something round."""
    description: str = Field(default="", max_length=500)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.target is None) == (self.type in ("inside", "on", "beside")):
            raise ValueError('target: "inside", "on" and "beside" need one, and the other types have none')
        if self.position is None and self.type in ("beside", "at"):
            raise ValueError(f'position: "{self.type}" needs one')
        return self


class HandPose(Data):
    """A hand in one frame. The wrist's x runs along the fingers, and its y points out of the palm."""

    wrist: Pose
    joints: tuple[Vec3, ...] = Field(default=(), max_length=len(HAND_JOINTS))
    """In the order of `HAND_JOINTS`. Empty where the recording has no fingers."""


class Subgoal(Data):
    """One hand's dealing with one object, from taking hold to letting go. Those of two hands may overlap in time."""

    action: Literal["move", "hold", "articulate", "deform", "change"]
    """`change` is what the pictures alone could not tell apart."""
    hand: Side
    object: Name
    goal: Outcome
    grasp_frame: NonNegativeInt
    release_frame: NonNegativeInt
    window: tuple[float, float]
    """Seconds, from the start of the reach to the end of the retreat."""
    grasp: HandPose | None = None
    """At `grasp_frame`, in the object's frame, and moved onto the object by as much as the tracker missed it."""
    path: tuple[Vec3, ...] = ()
    """The middle of the object's underside in the world, for each frame from the grasp to the release."""
    provenance: Provenance = UNSTATED


class Semantics(Data):
    """A demonstration."""

    version: Literal[1] = 1
    instruction: str = Field(max_length=2000)
    """Worded from the subgoals."""
    fps: PositiveFloat
    frames: NonNegativeInt
    mirrored: bool = False
    objects: tuple[Actor, ...]
    subgoals: tuple[Subgoal, ...]
    """In the order of their grasps."""
    wrists: Mapping[Side, tuple[Pose | None, ...]] = {}
    """Each wrist in the world, as tracked, for every frame. None where it was not."""

    def actor(self, name: str) -> Actor:
        """The object with this name."""
        return {each.name: each for each in self.objects}[name]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [each.name for each in self.objects]
        if len(set(names)) < len(names):
            raise ValueError("objects: a name is given twice")
        uses = [(f"objects.{index}.support", each.support) for index, each in enumerate(self.objects)]
        for index, each in enumerate(self.subgoals):
            uses += [(f"subgoals.{index}.object", each.object), (f"subgoals.{index}.goal.target", each.goal.target)]
            if not each.grasp_frame <= each.release_frame < self.frames:
                raise ValueError(f"subgoals.{index}: expected grasp_frame <= release_frame < {self.frames}")
            if each.goal.target == each.object:
                raise ValueError(f"subgoals.{index}.goal.target: it is the object itself")
        for field, name in uses:
            if name is not None and name not in names:
                raise ValueError(f'{field}: no object "{name}". {suggest(name, names)}')
        return self


def role_of(name: str, actors: Sequence[Actor], subgoals: Sequence[Subgoal]) -> Role:
    """The first that an object has."""
    actions = {each.action for each in subgoals if each.object == name}
    relations = {each.goal.type for each in subgoals if each.goal.target == name}
    relations |= {each.starts for each in actors if each.support == name}
    roles: dict[Role, object] = {"manipulated": actions - {"hold"}, "held": actions}
    roles |= {"container": "inside" in relations, "support": "on" in relations, "landmark": relations}
    return next((role for role, has in roles.items() if has), "static")


def worded(actors: Sequence[Actor], subgoals: Sequence[Subgoal]) -> str:
    """An instruction for some subgoals. Holding is how a thing is done, and goes unsaid."""
    nouns = {each.name: each.noun for each in actors}
    starts = {each.name: each for each in actors if each.support}
    steps = []
    for each in (each for each in subgoals if each.action != "hold"):
        goal, it, start = each.goal, f"the {nouns[each.object]}", starts.pop(each.object, None)
        if each.action != "move":
            steps.append(goal.description.rstrip(". ") or f"handle {it}")
            continue
        where = f"{goal.type.replace('inside', 'in')} the {nouns[goal.target]}" if goal.target else "on the table"
        if start and start.support:
            steps.append(
                f"take {it} {'off' if start.starts == 'on' else 'out of'} the {nouns[start.support]} and put it {where}"
            )
        else:
            steps.append(f"put {it} {where}" if goal.target else f"move {it} to another place on the table")
    text = ", then ".join(step[0].lower() + step[1:] for step in steps)[:1999]
    return f"{text[:1].upper()}{text[1:]}." if text else ""
