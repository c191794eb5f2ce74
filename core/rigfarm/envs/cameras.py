"""An episode's pictures, one step at a time."""

import numpy as np

from rigfarm.model import Array, EpisodeModel, Observation, Rollout, Trace
from rigfarm.optics import Appearance
from rigfarm.protocols import Renderer


def draw(renderer: Renderer, model: EpisodeModel, appearance: Appearance, now: Observation) -> dict[str, Array]:
    """What each camera sees, as RGB. A renderer draws rollouts, so the present is given to it as one of a step."""
    state, action = (
        np.zeros((1, len(each)), np.float32) for each in (model.rig.state_channels, model.rig.action_channels)
    )
    rollout = Rollout(model=model, state=state, action=action, trace=Trace.of([now]))
    # A picture is the renderer's own buffer, which it may draw over.
    [pictures] = (
        {name: np.array(picture.rgb(), order="C") for name, picture in step.items()}
        for step in renderer.render(rollout, appearance)
    )
    return pictures
