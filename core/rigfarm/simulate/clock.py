"""The action clock: the one way in which anything acts on an episode."""

from collections.abc import Sequence

import numpy as np

from rigfarm.model import Array, EpisodeModel, Observation, Phase, Rollout, Trace
from rigfarm.motion import Channels, Controller
from rigfarm.protocols import Simulator
from rigfarm.simulate.capabilities import require

HOLD_SECONDS = 1


class Clock:
    """A running episode. Actions and states are in the rig's exported units, and all that happens is recorded."""

    def __init__(self, model: EpisodeModel, simulator: Simulator) -> None:
        require(simulator, model)
        self.model, self.channels = model, Channels(model.rig)
        self._controller, self._simulation = Controller(model), simulator.load(model)
        self._observations = [self._simulation.observe()]
        self._actions: list[Array] = []

    @property
    def steps(self) -> int:
        """How many actions have been taken."""
        return len(self._actions)

    @property
    def observation(self) -> Observation:
        """The present."""
        return self._observations[-1]

    @property
    def last_action(self) -> Array:
        """What the arms were last told; before the first step, to stay at home."""
        if self._actions:
            return self._actions[-1]
        return self.channels.action({arm.name: np.array(arm.resting) for arm in self.model.rig.arms})

    def step(self, action: Array) -> None:
        """Execute one action, rounded to float32 as a dataset holds it."""
        self._actions.append(np.array(action, dtype=np.float32))
        self._advance(self._actions[-1])

    def finish(self, phases: Sequence[Phase] = ()) -> Rollout:
        """Hold the last command for a second, and end the episode."""
        if not self._actions:
            self.step(self.last_action)
        for _ in range(HOLD_SECONDS * self.model.rig.rate):
            self._advance(self._actions[-1])
        return Rollout(
            model=self.model,
            state=np.array([self.channels.state(each.qpos) for each in self._observations[: self.steps]]),
            action=np.array(self._actions),
            trace=Trace.of(self._observations),
            phases=tuple(phases),
        )

    def _advance(self, action: Array) -> None:
        self._simulation.advance(self._controller.setpoints(action))
        self._observations.append(self._simulation.observe())
