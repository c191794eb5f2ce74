"""The predicates that every subgoal was met."""

import cmath
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from rigfarm.author.demonstration.steps import Act
from rigfarm.expert.skills.imitating import Put
from rigfarm.model import TABLE
from rigfarm.model.objects import ObjectSpec
from rigfarm.verify.predicates.arranging import BEARINGS

Clause = dict[str, Any]
LEEWAY = 0.04
"""Metres by which a place on the table may differ from the person's."""
STEADIED = 0.02
"""Metres that a thing may shift in the hand that holds it."""
ROLLING = ("apple", "orange", "lemon")


def clauses(acts: Sequence[Act], specs: Mapping[str, ObjectSpec]) -> list[Clause]:
    """In the order in which things happen."""
    taken = dict.fromkeys(act.step.subgoal.object for act in acts)
    puts = [(act.step.subgoal.object, act.step.put) for act in acts if act.takes and act.step.put]
    moved = Counter(name for name, _ in puts)
    found: list[Clause] = [{"type": "untaken", "object": name} for name in specs if name not in taken]
    for name in moved:
        drop = max(put.drop for it, put in puts if it == name)
        found += [
            {"type": "carried", "object": name},
            {"type": "set_down", "object": name, "max_drop": round(drop + 0.01, 3)},
        ]
    if len(acts) > 2:
        events = [{"event": "taken" if act.takes else "released", "object": act.step.subgoal.object} for act in acts]
        found.append({"type": "in_order", "object": events[0]["object"], "events": events})
    found += [{"type": "released", "object": name} for name in taken]
    for index, (name, put) in enumerate(puts):
        later = {other for other, _ in puts[index + 1 :]}
        if name not in later:
            # Where it stands from another thing is known only while neither has been shifted in some other way.
            measurable = put.target not in later and (put.target != name or moved[name] == 1)
            found += _outcome(name, put, specs, measurable and specs[put.target].holder not in moved)
        elif (bearer := TABLE if put.relation == "beside" else put.target) != (specs[name].holder or TABLE):
            found.append({"type": "touched", "object": name, "by": bearer})
    for name, spec in specs.items():
        if dict(spec)["kind"] not in ROLLING and not any(it == name and put.relation == "inside" for it, put in puts):
            found += [{"type": "upright", "object": name}] * (name in taken)
        if name in moved:
            found.append({"type": "at_rest", "object": name})
        elif spec.holder not in moved:
            found.append({"type": "unmoved", "object": name} | ({"max_shift": STEADIED} if name in taken else {}))
    return found


def _outcome(name: str, put: Put, specs: Mapping[str, ObjectSpec], measurable: bool) -> Iterator[Clause]:
    if put.relation == "inside":
        cavity, corners = specs[put.target].build(put.target).cavity, specs[name].build(name).corners
        assert cavity
        depth = float(np.ptp(np.array(cavity.points)[:, 2]))
        tall = {"shallow": True, "max_height": round(depth / 3, 3)} if corners[:, 2].max() > 1.5 * depth else {}
        yield {"type": "inside", "object": name, "container": put.target, **tall}
        return
    yield {"type": "rests_on", "object": name, "support": put.target if put.relation == "on" else TABLE}
    if put.relation == "beside" and measurable:
        far, bearing = cmath.polar(complex(*put.offset))
        clause: Clause = {"type": "moved", "object": name}
        clause |= {"type": "near", "target": put.target} if put.target != name else {}
        clause |= {"at_least": round(max(far - LEEWAY, far / 2), 3), "at_most": round(far + LEEWAY, 3)}
        if far > 2 * LEEWAY:
            off, direction = min((abs(math.remainder(bearing - it, math.tau)), word) for word, it in BEARINGS.items())
            clause |= {"direction": direction, "max_angle": round(off + math.asin(LEEWAY / far), 2)}
        yield clause
