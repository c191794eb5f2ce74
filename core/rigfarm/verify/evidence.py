"""Facts about a Rollout, tick by tick, that the judge and the audits reason from."""

from collections.abc import Iterable

import numpy as np

from rigfarm.model import Arm, Array, Floats, Goal, Rollout, matrices

LIGHTEST_TOUCH = 1e-3
"""Newtons. Engines also report shapes that are near and do not press."""


class Evidence:
    """Each answer has a row for every tick of the trace."""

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

    def touching(self, these: Iterable[str], those: Iterable[str]) -> Array:
        """Whether a link of `these` presses on one of `those`."""
        pairs, index = self._contacts["links"], self.rollout.link_index
        first, second = (np.isin(pairs, [index[name] for name in names]) for names in (these, those))
        ticks = np.zeros(len(self.rollout.trace.qpos), dtype=bool)
        ticks[self._contacts["step"][(first & second[:, ::-1]).any(axis=1)]] = True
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

    def frames(self, link: str) -> Floats:
        """`world_from_link`."""
        return matrices(self.rollout.poses(link))

    def centre_of_mass(self, name: str) -> Floats:
        """Of an object's first link, in the world."""
        inertia = self.model.item(name).links[0].inertia
        return (self.frames(name) @ (*(inertia.centre if inertia else (0, 0, 0)), 1))[:, :3]
