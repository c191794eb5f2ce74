"""Signs that a thing which changed its place was not simply carried there, or was measured wrongly."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from rigfarm.ground.human.stops import SMOOTHING, Stop, grips_of
from rigfarm.ground.human.things import Deed, Story, Thing
from rigfarm.model import Floats, Person

LIFT = 0.012
"""Metres that a hand rises at least when it carries something."""
TIPPED = np.radians(55)
"""By which a load may lean on the way more than it does at the end."""
DETOUR, HALTS = 0.3, 3
"""Metres by which a carry may be longer than twice the straight way, and the stops that it may have."""
TOGETHER, HELPING = 0.1, 1.5
"""Metres between two hands that work on one thing, and the seconds for which one may help the other to carry it."""
ASTRAY = 0.08
"""Metres from a tracked grip to a thing that it is said to hold."""
GOOD_IOU = 0.7


def manner_of(deed: Deed, person: Person, stops: Sequence[Stop], fps: float) -> str:
    """What else a move looks like, as an order with `{}` for the thing. Empty if it is a plain carry."""
    start, end, hand = deed.start, deed.end, person.hands[deed.start.hand]
    frames = np.arange(start.slowest, end.slowest + 1)
    frames = frames[hand.known[frames]]
    path = gaussian_filter1d(grips_of(hand)[frames], SMOOTHING * fps, axis=0, mode="nearest")
    turns = hand.world_from_wrist[frames, :3, :3]
    leans = np.arccos((turns[:, 2] @ turns[0, 2]).clip(-1, 1))
    halts = [it for it in stops if it.hand == start.hand and start.last < it.first < end.first]
    other = person.hands["left" if start.hand == "right" else "right"]
    aloft = slice(start.last, end.first)
    helped = np.linalg.norm(grips_of(other)[aloft] - grips_of(hand)[aloft], axis=1) < TOGETHER
    signs = {
        "Change the shape of {}, as in folding or opening it": deed.thing.reshaped,
        "Tip {} and right it again, as in pouring": leans.max() - leans[-1] > TIPPED,
        "Work on {} with both hands": helped.sum() > HELPING * fps,
        "Use {} before putting it down": len(halts) > HALTS or _length(path) > 2 * _length(path[[0, -1]]) + DETOUR,
        "Slide {} without lifting it, as in pushing or in pulling a drawer": (
            path[:, 2].max() - path[[0, -1], 2].min() < LIFT
        ),
    }
    return next((words for words, shown in signs.items() if shown), "")


def _length(path: Floats) -> float:
    """As seen from above."""
    return float(np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1).sum())


def faults_of(story: Story) -> Iterator[tuple[Thing, str]]:
    """Where the shapes disagree with the masks or with the hands."""
    for thing in story.things:
        if (iou := np.mean(thing.ious)) < GOOD_IOU:
            yield thing, f"fits its masks poorly (IoU {iou:.2f})"
    for deed in (each for each in story.deeds if each.action == "move"):
        ends = [(deed.source, deed.start)] + [(deed.destination, deed.end)] * (not deed.destination.support)
        if (far := max(rest.body.distance(stop.place) for rest, stop in ends)) > ASTRAY:
            yield deed.thing, f"lies {100 * far:.0f} cm from the hand that holds it: what it stands on may be missing"
