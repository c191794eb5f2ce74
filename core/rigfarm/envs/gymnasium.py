"""The Gymnasium environment. Importing this module registers it as `Rigfarm-v0`."""

from typing import Any, Unpack, cast

import numpy as np

from rigfarm.envs.setting import Options
from rigfarm.envs.trials import STATE, Trials
from rigfarm.errors import InputError, suggest
from rigfarm.model import Array

try:
    import gymnasium
except ImportError as error:
    raise ImportError(f"{error}. Run: pip install 'rigfarm[gymnasium]'", name=error.name) from error

_RESET_OPTIONS = ("attempt", "episode")


class RigfarmEnv(gymnasium.Env[dict[str, Array], Array]):
    """Observations and actions are the dataset's. The reward is 1 on the last step of a success, and otherwise 0."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **options: Unpack[Options]) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f'render_mode: no mode "{render_mode}". Choices: rgb_array.')
        self.trials, self.render_mode = Trials(**options), render_mode
        self.metadata = self.metadata | {"render_fps": self.trials.rig.rate}
        actions, states, box = self.trials.action_ranges, self.trials.state_ranges, gymnasium.spaces.Box
        images = [(key, box(0, 255, shape, np.uint8)) for key, shape in self.trials.image_shapes.items()]
        self.action_space = box(actions.low, actions.high)
        observations = gymnasium.spaces.Dict([(STATE, box(states.low, states.high)), *images])
        self.observation_space = cast("gymnasium.Space[dict[str, Array]]", observations)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        """Begin the next attempt of a seed, or the one in `options`: `{"attempt": i}`, or a farm's `{"episode": k}`."""
        super().reset(seed=seed)
        for name in options or {}:
            if name not in _RESET_OPTIONS:
                raise InputError(f'reset: no option "{name}". {suggest(name, _RESET_OPTIONS)}')
        own_seed = self.trials.begin(seed, **options or {})
        return self.trials.observe(), self._info() | {"seed": own_seed}

    def step(self, action: Array) -> tuple[dict[str, Array], float, bool, bool, dict[str, Any]]:
        """Execute one row of the dataset's `action`."""
        self.trials.step(action)
        verdict = self.trials.verdict
        truncated = verdict is not None and verdict.timed_out and not verdict.success
        info = self._info()
        return self.trials.observe(), float(info["is_success"]), verdict is not None and not truncated, truncated, info

    def finish(self) -> dict[str, Any]:
        """For a policy that has no more to send: end the episode now, and return its last `info`."""
        self.trials.finish()
        return self._info()

    def render(self) -> Any:
        """The cameras' images, side by side."""
        return self.trials.view() if self.render_mode else None

    def close(self) -> None:
        """Let go of the simulation."""
        self.trials.close()

    def _info(self) -> dict[str, Any]:
        verdict = self.trials.verdict
        info: dict[str, Any] = {"task": self.trials.instruction, "is_success": bool(verdict and verdict.success)}
        if verdict:
            info["failures"] = [f"{each.cause}: {each.detail}" for each in verdict.failures]
            info["audits"] = [f"{each.cause}: {each.detail}" for each in verdict.audits]
        return info


gymnasium.register("Rigfarm-v0", entry_point=f"{__name__}:RigfarmEnv")
