"""What the predicates about contact, order and duration mean."""

from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.model import TABLE, Array, Failure, apply, invert
from rigfarm.model.goal.contact import ROBOT, Event, InOrder, Struck, Touched
from rigfarm.verify.evidence import CHATTER, Evidence, stretches
from rigfarm.verify.judgement import called, evaluate, unless

OPEN, SHUT = 0.5, 0.1
"""Shares of a part's travel."""


def _links(evidence: Evidence, name: str, part: str | None = None) -> list[str]:
    return [evidence.model.item(name).parts[part].link] if part else evidence.links_of(name)


def _touches(evidence: Evidence, name: str, part: str | None, by: str) -> list[range]:
    others = evidence.robot if by == ROBOT else [TABLE] if by == TABLE else evidence.links_of(by)
    return stretches(evidence.touching(_links(evidence, name, part), others), evidence.model.rig.rate)


@evaluate.register
def _touched(predicate: Touched, evidence: Evidence) -> Failure | None:
    touches, rate = _touches(evidence, predicate.object, predicate.part, predicate.by), evidence.model.rig.rate
    what = called(predicate.object, predicate.part)
    if not touches:
        return unless(predicate.never, "not_touched", f"{predicate.by} never touched {what}")
    if predicate.never:
        return Failure(cause="touched", detail=f"{predicate.by} touched {what} at {touches[0].start / rate:.2f} s")
    longest = max(map(len, touches)) / rate
    detail = f"{predicate.by} touched {what} for {longest:.2f} s, and {predicate.seconds:g} are needed"
    return unless(longest >= predicate.seconds, "too_brief", detail)


@evaluate.register
def _in_order(predicate: InOrder, evidence: Evidence) -> Failure | None:
    seen: Counter[Event] = Counter()
    last, before = -1, ""
    for listed in predicate.events:
        name = listed.object or predicate.object
        event = listed.but(object=name)
        moments, nth = _moments(evidence, name, event), seen[event]
        seen[event] += 1
        by = f" by {event.by}" if event.event == "touched" else ""
        said = f"{called(name, event.part)} was {event.event}{by}{' again' * bool(nth)}"
        if nth >= len(moments):
            return Failure(cause="missing_event", detail=f"it never happened that {said}")
        if moments[nth] <= last:
            when = moments[nth] / evidence.model.rig.rate
            return Failure(cause="out_of_order", detail=f"{said} at {when:.2f} s, which is not after {before}")
        last, before = moments[nth], said
    return None


def _moments(evidence: Evidence, name: str, event: Event) -> list[int]:
    if event.event == "touched":
        return [touch.start for touch in _touches(evidence, name, event.part, event.by)]
    if event.moves:
        return _swings(evidence, name, event)[event.event == "shut" :: 2]
    held, rate = evidence.held(name), evidence.model.rig.rate
    holds = [hold for hold in stretches(held, rate) if len(hold) > CHATTER * rate]
    if event.event == "taken":
        return [hold.start for hold in holds]
    return [hold.stop for hold in holds if hold.stop < len(held) - CHATTER * rate]


def _swings(evidence: Evidence, name: str, event: Event) -> list[int]:
    """The ticks at which a part is opened, shut, opened again and so on."""
    joint = evidence.model.item(name).joint_of(event.part or "")
    assert joint, "a goal is checked when its task is read"
    shares = evidence.positions(joint.name) / joint.upper
    ticks: list[int] = []
    for tick, share in enumerate(shares):
        if share < SHUT if len(ticks) % 2 else share > OPEN:
            ticks.append(tick)
    return ticks


@evaluate.register
def _struck(predicate: Struck, evidence: Evidence) -> Failure | None:
    name, tool, rate = predicate.object, predicate.by, evidence.model.rig.rate
    aimed, what = _links(evidence, name, predicate.part), called(name, predicate.part)
    astray = evidence.touching(set(evidence.links_of(name)) - set(aimed), evidence.links_of(tool))
    if astray.any():
        return Failure(cause="off_target", detail=f"{tool} hit {name} at {astray.argmax() / rate:.2f} s, beside {what}")
    strikes = _touches(evidence, name, predicate.part, tool)
    contacts = evidence.contacts(aimed, evidence.links_of(tool))
    for index in range(len(strikes)):
        if flaw := _flaw(predicate, evidence, strikes, index, contacts):
            return flaw
    if len(strikes) != predicate.times:
        cause = "too_few_strikes" if len(strikes) < predicate.times else "too_many_strikes"
        return Failure(cause=cause, detail=f"strikes on {what}: {len(strikes)}, and not {predicate.times}")
    return _slip(predicate, evidence, range(max(strikes[0].start - 1, 0), strikes[-1].stop + 1))


def _flaw(predicate: Struck, evidence: Evidence, strikes: list[range], index: int, contacts: Array) -> Failure | None:
    """Why one contact is no strike."""
    strike, rate, frames = strikes[index], evidence.model.rig.rate, evidence.frames(predicate.by)
    rows = contacts[np.isin(contacts["step"], strike)]
    blow, this = rows[rows["force"].argmax()], f"the contact of {predicate.by} at {strike.start / rate:.2f} s"
    since = strikes[index - 1].stop if index else 0
    until = strikes[index + 1].start if index + 1 < len(strikes) else len(frames)
    # The point of the tool that is deepest along the normal is the one that hit, wherever the tick's end finds it.
    corners = evidence.model.item(predicate.by).corners
    point = corners[(apply(frames[blow["step"]], corners) @ blow["normal"]).argmin()]
    heights = ((frames @ (*point, 1))[:, :3] - blow["point"]) @ blow["normal"]
    rebound = min(heights[since : strike.start].max(initial=0), heights[strike.stop : until].max(initial=0))
    dwell, gap = len(strike) / rate, (strike.start - since) / rate
    return (
        unless(evidence.held(predicate.by)[strike].all(), "not_wielded", f"{this} came while it was not held")
        or unless(dwell <= predicate.max_dwell, "pressed", f"{this} lasts {dwell:.2f} s")
        or unless(blow["force"] >= predicate.min_force, "grazed", f"{this} reaches only {blow['force']:.2f} N")
        or unless(not index or gap >= predicate.min_interval, "not_apart", f"{this} is {gap:.2f} s after the last")
        or unless(rebound >= predicate.min_rebound, "no_rebound", f"{this} has a swing of {rebound * 1000:.0f} mm")
    )


def _slip(predicate: Struck, evidence: Evidence, during: range) -> Failure | None:
    tool, ticks = predicate.by, slice(during.start, during.stop)
    arm = max(evidence.model.rig.arms, key=lambda arm: int(evidence.held_by(tool, arm)[ticks].sum()))
    ticks_held = evidence.held_by(tool, arm)[ticks]
    pairs = zip(
        evidence.frames(arm.tool.link)[ticks][ticks_held], evidence.frames(tool)[ticks][ticks_held], strict=True
    )
    turns = Rotation.from_matrix([(invert(hand) @ thing)[:3, :3] for hand, thing in pairs])
    slip = float((turns * turns[0].inv()).magnitude().max())
    return unless(slip <= predicate.max_slip, "slipped", f"{tool} turned by {np.degrees(slip):.1f}° in the grasp")
