"""A policy's episodes: what the Gymnasium and dm_control environments share."""

import secrets
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from rigfarm.envs.cameras import Cameras
from rigfarm.envs.ranges import ranges_of
from rigfarm.envs.setting import Options, job_of
from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import Array, Failure, Observation, Rollout, Trace, attempt_seed
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.registry import Registry
from rigfarm.simulate import Clock, require
from rigfarm.simulate.clock import HOLD_SECONDS
from rigfarm.verify import audit, judge

STATE, IMAGES = "observation.state", "observation.images."
GLANCES_A_SECOND = 2
"""How often the goal is looked at. Judging reads the whole episode, which would cost more than a step of physics."""
STATE_SLACK = 0.25


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """How an episode ended, after its second of hold."""

    failures: tuple[Failure, ...]
    """The goal's predicates that do not hold."""
    audits: tuple[Failure, ...]
    """What else a farm would reject it for, such as a collision. These do not count against success."""
    timed_out: bool
    rollout: Rollout

    @property
    def success(self) -> bool:
        """Whether the goal holds."""
        return not self.failures


class Trials:
    """One episode after another, in the layouts and looks that a farm's attempts have."""

    def __init__(self, **options: Unpack[Options]) -> None:
        registry = Registry()
        job, self._farm = job_of(registry, options)
        self._job, self._simulator = job, registry.simulators[job.simulator]
        self._renderer = cache(
            lambda: job.but(renderer=job.renderer or self.rig.defaults.renderer).renderer_in(registry)
        )
        self._look = job.look or parse_look(None, job.scene)
        self._draw_every = _whole("draw_every", options.get("draw_every", 1), least=1)
        self._end_on_success = options.get("end_on_success", True)
        model = job.model(attempt_seed(job.seed, 0))
        require(self._simulator, model)
        self.rig, self.instruction = model.rig, model.instruction
        self.action_ranges = ranges_of(self.rig, self.rig.action_channels)
        self.state_ranges = ranges_of(self.rig, self.rig.state_channels, STATE_SLACK)
        cameras = self.rig.cameras if job.renderer else {}
        self.image_shapes = {IMAGES + name: (camera.height, camera.width, 3) for name, camera in cameras.items()}
        # Unless a seed is given, a policy must not meet the layouts that it was trained on.
        self._run_seed, self._attempt = secrets.randbits(63), 0
        self._episode: _Episode | None = None
        self.verdict: Verdict | None = None
        """None until the episode has ended."""

    def begin(self, seed: int | None = None, *, attempt: int | None = None, episode: int | None = None) -> int:
        """Start an episode, and return the seed that `attempts.jsonl` would give for it.

        After `seed=s` come the attempts of `rigfarm run --seed s`, in order, from `attempt`. `episode` is a farm's.
        """
        if seed is not None:
            self._run_seed, self._attempt = _whole("seed", seed), 0
        if episode is None:
            self._attempt = self._attempt if attempt is None else _whole("attempt", attempt)
            own_seed, self._attempt = attempt_seed(self._run_seed, self._attempt), self._attempt + 1
        elif attempt is None:
            own_seed = self._seed_of(_whole("episode", episode))
        else:
            raise InputError("Give `attempt` or `episode`, not both.")
        model = self._job.model(own_seed)
        self.close()
        self._episode = _Episode(own_seed, Clock(model, self._simulator))
        self.instruction = model.instruction
        return own_seed

    def _seed_of(self, episode: int) -> int:
        if self._farm is None:
            raise InputError("episode: only an environment that was made with `farm` has numbered episodes.")
        if not self._farm.episode(episode).is_dir():
            count = self._farm.ledger.tally().admitted
            raise InputError(f"episode: {self._farm.root} has no episode {episode}. It has {count}, from 0.")
        return self._farm.meta(episode).attempt.seed

    def step(self, action: ArrayLike) -> None:
        """Execute one action. The episode ends if time is up, or if the goal has held for the last second."""
        episode, rate = self._running(), self.rig.rate
        clock = episode.clock
        clock.step(self._checked(action))
        episode.seen.append(clock.observation)
        glance = self._end_on_success and clock.steps % max(rate // GLANCES_A_SECOND, 1) == 0
        if self._timed_out() or not np.isfinite(clock.observation.qpos).all() or (glance and self._looks_done()):
            self.finish()

    def finish(self) -> Verdict:
        """End the episode as a farm ends one: hold the last command for a second, and judge."""
        if self.verdict is None:
            rollout = self._running().clock.finish()
            failures, audits = tuple(judge(self._job.task.goal, rollout)), tuple(audit(rollout))
            self.verdict = Verdict(failures=failures, audits=audits, timed_out=self._timed_out(), rollout=rollout)
        return self.verdict

    def observe(self) -> dict[str, Array]:
        """A row of the dataset: the state after the last action, and each camera's image."""
        episode = self._begun()
        now, steps = episode.seen[-1], len(episode.seen) - 1
        observation = {STATE: episode.clock.channels.state(now.qpos)}
        if self.image_shapes:
            pictures = self._pictures(steps - steps % self._draw_every)
            observation |= {IMAGES + name: pixels.copy() for name, pixels in pictures.items()}
        return observation

    def view(self) -> Array:
        """Every camera's present image, side by side, for a person to look at."""
        if not self.rig.cameras:
            raise InputError(f'The rig "{self.rig.name}" has no cameras.')
        pictures = self._pictures(len(self._begun().seen) - 1).values()
        height = max(len(pixels) for pixels in pictures)
        return np.hstack([np.pad(pixels, ((0, height - len(pixels)), (0, 0), (0, 0))) for pixels in pictures])

    def close(self) -> None:
        """Let go of the simulation and of the renderer's scene."""
        if self._episode and self._episode.cameras:
            self._episode.cameras.close()
        self._episode = self.verdict = None

    def _pictures(self, step: int) -> dict[str, Array]:
        episode = self._begun()
        if step != episode.drawn:
            if episode.cameras is None:
                model = episode.clock.model
                appearance = draw_appearance(self._look, model, self._job.scene, episode.seed)
                episode.cameras = Cameras(self._renderer(), model, appearance)
            episode.pictures, episode.drawn = episode.cameras.draw(episode.seen[step], episode.seen[:step]), step
        return episode.pictures

    def _checked(self, action: ArrayLike) -> Array:
        """Anything beyond a channel's range asks for its end, as it would of a real servo."""
        names, (low, high, wraps) = [channel.name for channel in self.rig.action_channels], self.action_ranges
        try:
            values = np.asarray(action, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"action: not an array of numbers: {error}") from error
        if values.shape != low.shape:
            raise InputError(f"action: its shape is {values.shape}, not {low.shape}. Channels: {', '.join(names)}.")
        if bad := [f"{name} is {value}" for name, value in zip(names, values, strict=True) if not np.isfinite(value)]:
            raise InputError(f"action: {', '.join(bad)}. It was not executed.")
        limited = values.clip(low, high)
        return np.where(wraps & (limited != values), low + (values - low) % (high - low), limited)

    def _looks_done(self) -> bool:
        """The judge's answer if the last second had been the hold."""
        episode = self._begun()
        steps = episode.clock.steps - HOLD_SECONDS * self.rig.rate
        if steps < 1:
            return False
        # The judge reads the trace, and of the rest only how many rows there are.
        rows = np.empty((steps, 0), np.float32)
        so_far = Rollout(model=episode.clock.model, state=rows, action=rows, trace=Trace.of(episode.seen))
        return not judge(self._job.task.goal, so_far)

    def _timed_out(self) -> bool:
        clock = self._begun().clock
        return clock.steps >= clock.model.time_limit * self.rig.rate

    def _begun(self) -> "_Episode":
        if self._episode is None:
            raise RigfarmError("No episode has begun. Call reset().")
        return self._episode

    def _running(self) -> "_Episode":
        if self.verdict:
            raise RigfarmError("The episode has ended. Call reset().")
        return self._begun()


class _Episode:
    def __init__(self, seed: int, clock: Clock) -> None:
        self.seed, self.clock = seed, clock
        self.seen: list[Observation] = [clock.observation]
        self.cameras: Cameras | None = None
        self.drawn = -1
        self.pictures: dict[str, Array] = {}


def _whole(name: str, value: object, least: int = 0) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name}: {value!r} is not a whole number from {least} up.")
    return int(value)
