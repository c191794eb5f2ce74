"""The Scene's objects as a task's."""

import cmath
import math
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import ValidationError

from rigfarm.model import Pose, SceneObject, apply
from rigfarm.model.likeness import LIBRARY, resized
from rigfarm.model.objects import ObjectSpec
from rigfarm.model.objects.household import OVERHANG, PLUG, CupLid
from rigfarm.model.rig import Workspace
from rigfarm.model.semantics import Semantics
from rigfarm.motion.retargeting.setting_down import PULLS, fits

HEAVIEST = 0.2
"""Kilograms. A video shows no mass, and a large thing that is lifted in the fingertips is seldom solid."""
CLEAR = 0.002
"""Metres between a container's wall and what starts in it."""


class Unfit(Exception):
    """The demonstration cannot be written as a task. The text says why, as a clause."""


def cast(semantics: Semantics, things: Mapping[str, SceneObject], frame: Workspace) -> dict[str, ObjectSpec]:
    """Each of the demonstration's objects, placed from `frame`."""
    moves = [each for each in semantics.subgoals if each.action == "move"]
    stacks: list[tuple[str, str, str]] = [
        (each.name, each.starts, each.support) for each in semantics.objects if each.support
    ]
    stacks += [(each.object, each.goal.type, each.goal.target) for each in moves if each.goal.target]
    hollow = {under for _, relation, under in stacks if relation == "inside"}
    specs = {each.name: _shaped(things[each.name], hollow) for each in semantics.objects}
    for name in {each.object for each in moves}:
        specs[name] = specs[name].but(mass=min(dict(specs[name])["mass"], HEAVIEST))
    for name, relation, under in stacks:
        if isinstance(specs[name], CupLid) and relation == "on" and specs[under].build(under).cavity:
            specs[name], specs[under] = _mated(specs[name], specs[under], things[name])
    for actor in semantics.objects:
        thing = things[actor.name]
        if not actor.support:
            at = complex(*thing.position[:2]) - complex(*frame.centre)
            specs[actor.name] = specs[actor.name].but(**_placed(at, thing.yaw or 0, frame.yaw))
        elif semantics.actor(actor.support).support:
            raise Unfit(f'"{actor.name}" starts in a stack of three, and a task can start with stacks of two')
        else:
            holder = specs[actor.support], things[actor.support]
            specs[actor.name] = _upon(specs[actor.name], thing, *holder, actor.starts == "inside")
    return specs


def _shaped(thing: SceneObject, hollow: Collection[str]) -> ObjectSpec:
    """Of its own kind, or else of the plainest that can have its size and hold what it held."""
    plain = ("tray",) if thing.yaw is not None else ("jar", "cup", "tray")
    for kind in (thing.kind, *(plain if thing.name in hollow else ("block",))):
        try:
            spec = resized(LIBRARY[kind](color=thing.color), thing.size)
        except ValidationError:
            continue
        if thing.name not in hollow or spec.build(thing.name).cavity:
            return spec
    size = " x ".join(f"{1000 * side:.0f}" for side in thing.size)
    raise Unfit(f'"{thing.name}" holds something, and the library has no container of {size} mm')


def _mated(lid: ObjectSpec, vessel: ObjectSpec, seen: SceneObject) -> tuple[ObjectSpec, ObjectSpec]:
    """Outlines are not measured to the millimetre that a fit takes, and the lid hides the rim, so the rim gives way.

    What was seen of the lid is what stands above the rim.
    """
    rims = {
        field: round(dict(lid)["radius"] - OVERHANG, 4) for field in ("top_radius", "radius") if field in dict(vessel)
    }
    return lid.but(height=round(max(seen.size[2], 0.005) + PLUG, 4)), vessel.but(**rims)


def _placed(at: complex, yaw: float, heading: float) -> dict[str, Any]:
    at *= cmath.exp(-1j * heading)
    return {"at": (round(at.real, 4), round(at.imag, 4)), "yaw": round(math.remainder(yaw - heading, math.tau), 3)}


def _upon(spec: ObjectSpec, thing: SceneObject, holder: ObjectSpec, under: SceneObject, inside: bool) -> ObjectSpec:
    """As near to where it was seen as it stands firmly."""
    at = complex(*thing.position[:2]) - complex(*under.position[:2])
    corners, item = spec.build(thing.name).corners, holder.build(under.name)
    for pull in PULLS:
        spec = spec.but(upon=under.name, **_placed(at * (1 - pull), thing.yaw or 0, under.yaw or 0))
        if fits(apply(Pose.at((*spec.at, 0), (0, 0, spec.yaw)).matrix, corners), item, inside, CLEAR):
            break
    return spec
