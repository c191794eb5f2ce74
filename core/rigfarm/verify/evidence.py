"""Facts about a Rollout, tick by tick, that the judge and the audits reason from."""

from collections.abc import Iterable

import numpy as np

from rigfarm.model import Arm, Array, Floats, Goal, Rollout, joints_of, matrices

LIGHTEST_TOUCH = 1e-3
"""Newtons. Engines also report shapes that are near and do not press."""
CHATTER = 0.1
"""Seconds. Contact that breaks for no longer than this has not ended, and a hold that is no longer is none."""
STEADY = 0.9
"""The share of the last second in which a support must bear. A light object that rocks loses contact for an instant."""


class Evidence:
    """Each answer but `links_of` and `contacts` has a row for every tick of the trace."""

    def __init__(self, rollout: Rollout, goal: Goal | None = None) -> None:
        self.predicates = goal.all if goal else ()
        self.rollout, self.model = rollout, rollout.model
        self.last_second = slice(rollout.steps, None)
        self.robot = [link.name for link in self.model.rig.links]
        contacts = rollout.trace.contacts
        self._contacts = contacts[contacts["force"] > LIGHTEST_TOUCH]

    def links_of(self, name: str) -> list[str]:
        """An object's links."""
        return [link.name for link in self.model.item(name).links]

    def contacts(self, these: Iterable[str], those: Iterable[str]) -> Array:
        """The rows in which a link of `these` presses on one of `those`, with their normals towards `those`."""
        pairs, index = self._contacts["links"], self.rollout.link_index
        first, second = (np.isin(pairs, [index[name] for name in names]) for names in (these, those))
        wanted = (first & second[:, ::-1]).any(axis=1)
        rows = self._contacts[wanted]
        rows["normal"] *= np.where(first[wanted, :1], 1, -1)
        return rows

    def touching(self, these: Iterable[str], those: Iterable[str]) -> Array:
        """Whether a link of `these` presses on one of `those`."""
        ticks = np.zeros(len(self.rollout.trace.qpos), dtype=bool)
        ticks[self.contacts(these, those)["step"]] = True
        return ticks

    def held_by(self, name: str, arm: Arm) -> Array:
        """Whether both of an arm's jaws press on an object."""
        jaws = arm.jaws or ((),)
        return np.logical_and.reduce([self.touching(self.links_of(name), jaw) for jaw in jaws])

    def held(self, name: str) -> Array:
        """Whether any arm holds an object."""
        return np.logical_or.reduce([self.held_by(name, arm) for arm in self.model.rig.arms])

    def supported(self, name: str) -> Array:
        """Whether an object touches the table or another object."""
        own = self.links_of(name)
        return self.touching(own, set(self.rollout.link_index) - {*own, *self.robot})

    def positions(self, joint: str) -> Array:
        """Of a robot's or an object's joint."""
        return self.rollout.trace.qpos[:, list(joints_of(self.model.links)).index(joint)]

    def frames(self, link: str) -> Floats:
        """`world_from_link`."""
        return matrices(self.rollout.poses(link))

    def centre_of_mass(self, name: str) -> Floats:
        """Of an object's first link, in the world."""
        inertia = self.model.item(name).links[0].inertia
        return (self.frames(name) @ (*(inertia.centre if inertia else (0, 0, 0)), 1))[:, :3]


def stretches(ticks: Array, rate: int) -> list[range]:
    """The runs of ticks in which something holds, joined across chatter."""
    found = np.flatnonzero(ticks)
    runs = np.split(found, np.flatnonzero(np.diff(found) - 1 > CHATTER * rate) + 1)
    return [range(run[0], run[-1] + 1) for run in runs if len(run)]
