"""An episode's pictures, one step at a time."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigfarm.model import Array, EpisodeModel, Observation, Rollout, Trace
from rigfarm.model.display import SETTLING, signals
from rigfarm.optics import Appearance, Picture, morphs_of
from rigfarm.protocols import Live, Renderer


@dataclass(frozen=True, kw_only=True)
class _Present(Rollout):
    """A renderer draws rollouts, so the present is given to it as one of a step."""

    recent: Sequence[Observation]
    """Up to the present, as far back as a display remembers."""

    @cached_property
    def signals(self) -> dict[str, Array]:
        lately = Rollout(model=self.model, state=self.state, action=self.action, trace=Trace.of(self.recent))
        return {name: signal[-1:] for name, signal in signals(lately).items()}


class Cameras:
    """Those of one episode. A `Live` renderer keeps its scene until `close`."""

    def __init__(self, renderer: Renderer, model: EpisodeModel, appearance: Appearance) -> None:
        self._renderer, self._model, self._appearance = renderer, model, appearance
        self._waiting: list[Rollout] = []
        self._following: Generator[Mapping[str, Picture]] | None = None

    def draw(self, now: Observation, past: Sequence[Observation] = ()) -> dict[str, Array]:
        """What each sees, as RGB. Without the observations before `now`, a scale shows no more than its load."""
        rig = self._model.rig
        state, action = (np.zeros((1, len(each)), np.float32) for each in (rig.state_channels, rig.action_channels))
        recent = [*past[-round(SETTLING * rig.rate) - 1 :], now]
        moment = _Present(model=self._model, state=state, action=action, trace=Trace.of([now]), recent=recent)
        if not isinstance(self._renderer, Live) or morphs_of(moment):
            [pictures] = map(_copied, self._renderer.render(moment, self._appearance))
            return pictures
        self._waiting[:] = [moment]
        # A generator that has raised, as on Ctrl-C, is spent: it is kept only once it has answered.
        following, self._following = self._following, None
        following = following or self._renderer.follow(iter(self._waiting.pop, None), self._appearance)
        pictures, self._following = _copied(next(following)), following
        return pictures

    def close(self) -> None:
        """Let the renderer free its scene."""
        if self._following:
            self._following.close()
        self._following = None


def _copied(pictures: Mapping[str, Picture]) -> dict[str, Array]:
    """A picture is the renderer's own buffer, which it may draw over."""
    return {name: np.array(picture.rgb(), order="C") for name, picture in pictures.items()}
