"""An episode's pictures, one step at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigfarm.model import Array, EpisodeModel, Observation, Rollout, Trace
from rigfarm.model.display import SETTLING, signals
from rigfarm.optics import Appearance
from rigfarm.protocols import Renderer


@dataclass(frozen=True, kw_only=True)
class _Present(Rollout):
    """A renderer draws rollouts, so the present is given to it as one of a step."""

    recent: Sequence[Observation]
    """Up to the present, as far back as a display remembers."""

    @cached_property
    def signals(self) -> dict[str, Array]:
        lately = Rollout(model=self.model, state=self.state, action=self.action, trace=Trace.of(self.recent))
        return {name: signal[-1:] for name, signal in signals(lately).items()}


def draw(
    renderer: Renderer, model: EpisodeModel, appearance: Appearance, now: Observation, past: Sequence[Observation] = ()
) -> dict[str, Array]:
    """What each camera sees, as RGB. Without the observations before `now`, a scale shows no more than its load."""
    state, action = (
        np.zeros((1, len(each)), np.float32) for each in (model.rig.state_channels, model.rig.action_channels)
    )
    recent = [*past[-round(SETTLING * model.rig.rate) - 1 :], now]
    rollout = _Present(model=model, state=state, action=action, trace=Trace.of([now]), recent=recent)
    # A picture is the renderer's own buffer, which it may draw over.
    [pictures] = (
        {name: np.array(picture.rgb(), order="C") for name, picture in step.items()}
        for step in renderer.render(rollout, appearance)
    )
    return pictures
