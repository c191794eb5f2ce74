"""The environment in dm_control's interface, which is `dm_env`."""

from typing import Unpack

import numpy as np

from rigfarm.envs.setting import Options
from rigfarm.envs.trials import STATE, Trials, Verdict
from rigfarm.model import Array

try:
    import dm_env
    from dm_env import specs
except ImportError as error:
    raise ImportError(f"{error}. Run: pip install 'rigfarm[dm-control]'", name=error.name) from error


class RigfarmEnv(dm_env.Environment):  # type: ignore[misc]
    """Observations and actions are the dataset's. The reward is 1 on the last step of a success, and otherwise 0."""

    def __init__(self, seed: int | None = None, **options: Unpack[Options]) -> None:
        self.trials = Trials(**options)
        self._seed, self._running = seed, False

    def reset(self, *, attempt: int | None = None, episode: int | None = None) -> dm_env.TimeStep:
        """Begin the seed's next attempt, or another, or a farm's episode."""
        self.trials.begin(self._seed, attempt=attempt, episode=episode)
        self._seed, self._running = None, True
        return dm_env.restart(self.trials.observe())

    def step(self, action: Array) -> dm_env.TimeStep:
        """Execute one row of the dataset's `action`. Between episodes it begins the next instead."""
        if not self._running or self.trials.verdict:
            return self.reset()
        self.trials.step(action)
        verdict, observation = self.trials.verdict, self.trials.observe()
        if verdict is None:
            return dm_env.transition(0.0, observation)
        if verdict.timed_out and not verdict.success:
            return dm_env.truncation(0.0, observation)
        return dm_env.termination(float(verdict.success), observation)

    def finish(self) -> Verdict:
        """For a policy that has no more to send: end the episode now."""
        return self.trials.finish()

    def observation_spec(self) -> dict[str, specs.Array]:
        """The dataset's keys."""
        images = {key: specs.Array(shape, np.uint8, key) for key, shape in self.trials.image_shapes.items()}
        return {STATE: specs.Array(self.trials.state_ranges.low.shape, np.float32, STATE), **images}

    def action_spec(self) -> specs.BoundedArray:
        """Its name is the channels' names, joined by tabs as in dm_control."""
        low, high, _ = self.trials.action_ranges
        names = "\t".join(channel.name for channel in self.trials.rig.action_channels)
        return specs.BoundedArray(low.shape, np.float32, low, high, names)

    def control_timestep(self) -> float:
        """Seconds in one step."""
        return 1 / self.trials.rig.rate

    def close(self) -> None:
        """Let go of the simulation."""
        self.trials.close()
        self._running = False
