"""What a dataset's `action` really holds."""

from typing import Literal

import numpy as np

from rigfarm.model.data import Floats

Kind = Literal["commands", "next state", "same state", "deltas", "other"]

NOTICES: dict[Kind, str] = {
    "next state": "The actions are only the next row's state, so they show nothing of how the servos follow.",
    "same state": "The actions are copies of the state, so they show nothing of how the servos follow.",
    "deltas": "The actions are changes from the state. A farm's datasets will hold theirs so too.",
    "other": (
        "The actions are neither targets nor changes of these joints, so they are not used. A farm's are joint "
        "targets, and `export --with` puts the next state in the place of these. If they are the flange's pose, "
        "set `channels.action: end_effector` in the rig."
    ),
}
NEAR = 0.35
"""Radians within which every joint is, most of the time, of its target."""
LONGEST_LEAD = 12
"""Frames."""


def kind_of(state: Floats, action: Floats, scales: Floats) -> Kind:
    """Both are frames x joints, as recorded. `scales` are the units in a radian or a metre."""
    state, action = state / scales, action / scales
    if np.allclose(action, state, atol=1e-6):
        return "same state"
    if np.allclose(action[:-1], state[1:], atol=1e-6):
        return "next state"
    if np.abs(action).mean() < np.abs(action - state).mean() and _are_steps(state, action):
        return "deltas"
    return "commands" if np.median(np.abs(action - state), axis=0).max() < NEAR else "other"


def is_delta(state: Floats, action: Floats) -> bool:
    """Whether one column, in a dataset whose joints' actions are changes, holds changes too. Grippers often do not."""
    return bool(np.ptp(state)) and _are_steps(state[:, None], action[:, None])


def next_states(state: Floats) -> Floats:
    """What stands in for commands that were not recorded."""
    return np.concatenate([state[1:], state[-1:]])


def _are_steps(state: Floats, action: Floats) -> bool:
    """Whether the state goes on to change by about the action, over some number of frames."""
    for lead in range(1, min(LONGEST_LEAD + 1, len(state))):
        change = state[lead:] - state[:-lead]
        if np.linalg.norm(change - action[:-lead]) < 0.7 * np.linalg.norm(change):
            return True
    return False
