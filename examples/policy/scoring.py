"""Closed-loop trials in the Gymnasium environment."""

from pathlib import Path

import gymnasium
import numpy as np
from network import EXECUTED, Policy

SEED = 1000
"""Of the layouts. The farm's seed is 0, so the policy has met none of them."""
SECONDS = 20
"""Allowed for a trial, which is about twice the longest demonstration."""


def score(
    policy: Policy, farm: Path, layouts: int, *, blank: bool = False, seed: int = SEED, **setting: str
) -> list[list[str]]:
    """For each layout, why it failed: nothing for a success. `setting` is a `look` or a `renderer`, else the farm's."""
    env = gymnasium.make("rigfarm.envs.gymnasium:Rigfarm-v0", farm=farm, draw_every=EXECUTED, **setting)
    with env:
        return [_trial(policy, env, seed, attempt, blank) for attempt in range(layouts)]


def _trial(policy: Policy, env: gymnasium.Env, seed: int, attempt: int, blank: bool) -> list[str]:
    observation, _ = env.reset(seed=seed, options={"attempt": attempt})
    for _ in range(SECONDS * env.metadata["render_fps"] // EXECUTED):
        if blank:
            observation |= {key: np.zeros_like(observation[key]) for key in policy.cameras}
        for action in policy.act(observation):
            observation, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                return info["failures"]
    return env.unwrapped.finish()["failures"]
