"""From requests to checked, timed motions of all the arms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

import numpy as np

from rigfarm.expert.requests import Duet, Request, Skill
from rigfarm.expert.skills.carrying import Grip
from rigfarm.expert.skills.working import Work
from rigfarm.model import Arm, EpisodeModel, Observation, Phase, invert, matrices, subtree
from rigfarm.model.families import import_all
from rigfarm.motion.channels import Channels, Commands
from rigfarm.motion.grasps import FORWARD, GraspSource, letting_go
from rigfarm.motion.paths import NoPlan
from rigfarm.motion.stage import Held, Mover, Stage
from rigfarm.motion.timing import OVERLAP, Leg, Motion, duration, timed
from rigfarm.motion.ways import duet_ways, ways

import_all("rigfarm.motion.skills")

MOST_WAYS = 6
MARGIN = 0.0005
ARM_MARGIN = 0.03
"""Metres kept between two moving arms, which is more than either lags behind its command."""
DELAY_STEP = 0.2


@dataclass(frozen=True)
class Score:
    """Motions of different arms, each with the tick at which it starts."""

    parts: Sequence[tuple[int, Motion]]

    @property
    def ticks(self) -> int:
        """Its length."""
        return max(delay + len(motion.commands) for delay, motion in self.parts)

    def commands(self, tick: int) -> Commands:
        """For the arms that have started."""
        return {m.arm: m.commands[min(tick - delay, len(m.commands) - 1)] for delay, m in self.parts if tick >= delay}

    def phases(self, first_row: int) -> Iterator[Phase]:
        """What each arm does when, if the score starts at a row."""
        for delay, motion in self.parts:
            edges = [first_row + delay + tick for tick in (*motion.starts, len(motion.commands))]
            at = 0
            for name, run in groupby(leg.phase for leg in motion.legs):
                start, at = at, at + len(list(run))
                span = {"start": edges[start], "stop": edges[at]}
                yield Phase(arm=motion.arm, name=name, object=motion.object, origin=motion.legs[start].origin, **span)


class Planner:
    """Plans one episode. It sees the world only through observations."""

    def __init__(self, model: EpisodeModel, grasps: GraspSource) -> None:
        self.stage = Stage(model, grasps)
        self._planned: dict[str, Held] = {}
        self._rig, self._channels = model.rig, Channels(model.rig)

    def look(self, observation: Observation, commands: Commands) -> None:
        """Take in where the objects are, what each gripper holds, and what each arm was last told."""
        stage = self.stage
        stage.poses, stage.held = matrices(observation.link_poses), {}
        stage.joints = dict(zip(stage.joints, observation.qpos.tolist(), strict=True))
        stage.cloth = observation.cloth
        contacts = observation.contacts
        pairs = {frozenset(pair) for pair in contacts["links"][contacts["force"] > 0].tolist()}
        for arm in self._rig.arms:
            for thing, links in stage.object_links.items():
                if arm.jaws and all(self._touch(pairs, jaw, links) for jaw in arm.jaws):
                    held = self._hold(arm, thing, observation)
                    if part := self._gripped_part(pairs, arm, thing):
                        # From the commanded tool, so that posing the arm leaves the part where it is seen.
                        tool = stage.arms[arm.name].tool(commands[arm.name])
                        held = replace(held, tool_from_object=invert(tool) @ stage.poses[part.links[0]], part=part)
                    stage.held[arm.name] = held
            stage.put(arm.name, commands[arm.name])

    def _hold(self, arm: Arm, thing: str, observation: Observation) -> Held:
        """As it is seen to lie in the hand, which is not quite as planned."""
        tool_from_object = invert(self.stage.tool(arm.name)) @ self.stage.pose_of(thing)
        if arm.gripper and arm.grip:
            width = self._channels.measured(observation.qpos)[arm.name][-1]
            return Held(thing, tool_from_object, letting_go(width, arm.grip), FORWARD)
        planned = self._planned.get(arm.name) or Held(thing, tool_from_object, np.array(arm.relaxed), FORWARD)
        return replace(planned, object=thing, tool_from_object=tool_from_object, part=None)

    def _gripped_part(self, pairs: set[frozenset[int]], arm: Arm, thing: str) -> Mover | None:
        item = self.stage.model.item(thing)
        for link in (link for link in item.links if link.joint):
            links = [self.stage.index[each.name] for each in subtree(item.links, link.name)]
            if all(self._touch(pairs, jaw, links) for jaw in arm.jaws):
                return self.stage.mover(thing, link)
        return None

    def _touch(self, pairs: set[frozenset[int]], jaw: Sequence[str], links: Sequence[int]) -> bool:
        return any(frozenset((self.stage.index[pad], link)) in pairs for pad in jaw for link in links)

    def plan(self, requests: Sequence[Skill]) -> Score:
        """One skill for each of some arms. Each is planned for when those before it are done, then started early."""
        future = self.stage.copy()
        parts: list[tuple[int, Motion]] = []
        for request in requests:
            motion = self._motion(future, request)
            parts.append((self._earliest(parts, motion), motion))
            for tick in (*motion.starts, len(motion.commands)):
                motion.show(future, tick)
        self._planned = future.held
        return Score(parts)

    def plan_duet(self, request: Duet) -> Score:
        """Two arms in step."""
        obstacle = None
        for both in islice(duet_ways(request, self.stage), MOST_WAYS):
            for overlap in (OVERLAP, 0):
                motions = self._in_step(request, both, overlap)
                future = self.stage.copy()
                if not (obstacle := _first_hit(future, motions)):
                    self._planned = future.held
                    return Score([(0, motion) for motion in motions])
        raise NoPlan("no_path", f"{obstacle} would touch")

    def _in_step(self, request: Duet, both: Sequence[Sequence[Leg]], overlap: float) -> list[Motion]:
        arms, rig = [self.stage.arms[name] for name in request.arms()], self._rig
        pairs = list(zip(*both, strict=True))
        seconds = [max(duration(arm, leg, rig.tempo) for arm, leg in zip(arms, pair, strict=True)) for pair in pairs]
        flows = [all(leg.flows for leg in pair) for pair in pairs]
        motions = []
        for arm, legs in zip(arms, both, strict=True):
            even = [replace(leg, seconds=s, flows=f) for leg, s, f in zip(legs, seconds, flows, strict=True)]
            motion = timed(arm, even, rig.rate, rig.tempo, overlap)
            motions.append(replace(motion, object=_concern(self.stage, arm.arm.name, request)))
        return motions

    def _motion(self, stage: Stage, request: Skill) -> Motion:
        arm, thing = stage.arms[request.arm], _concern(stage, request.arm, request)
        if (held := stage.held.get(request.arm)) and held.part and not isinstance(request, Work | Grip):
            problem = f'arm "{request.arm}" still holds {held.part.joint.name}, which only moves along its joint'
            raise NoPlan("expert_error", f"{problem}: let go of it first")
        obstacle = None
        for legs in islice(ways(request, stage), MOST_WAYS):
            # Legs are checked one by one. Rounding the corners between them leaves those paths, so check it again.
            for overlap in (OVERLAP, OVERLAP / 2, 0):
                motion = timed(arm, legs, self._rig.rate, self._rig.tempo, overlap)
                if not (obstacle := _first_hit(stage.copy(), [motion])):
                    return replace(motion, object=thing)
        raise NoPlan("no_path", f"{obstacle} would touch")

    def _earliest(self, parts: Sequence[tuple[int, Motion]], motion: Motion) -> int:
        if not parts:
            return 0
        latest = Score(parts).ticks
        delays = range(0, latest, max(round(DELAY_STEP * self._rig.rate), 1))
        return next((delay for delay in delays if self._apart([*parts, (delay, motion)], latest)), latest)

    def _apart(self, parts: Sequence[tuple[int, Motion]], until: int) -> bool:
        stage, start = self.stage.copy(), parts[-1][0]
        for tick in np.arange(start, until, max(self._rig.rate // 10, 1)).tolist():
            for delay, motion in parts:
                if tick >= delay:
                    motion.show(stage, tick - delay)
            mine, *others = ([*stage.arm_links[m.arm], *stage.load_of(m.arm)] for _, m in reversed(parts))
            if any(stage.colliders.first_hit(stage.poses, mine, theirs, ARM_MARGIN) for theirs in others):
                return False
        return True


def _concern(stage: Stage, arm: str, request: Request) -> str | None:
    """The object that an arm's phases are about."""
    return stage.held[arm].object if arm in stage.held else next(iter(request.objects()), None)


def _first_hit(stage: Stage, motions: Sequence[Motion]) -> str | None:
    ticks = len(motions[0].commands)
    for tick in (*range(0, ticks, 2), ticks):
        legs = [motion.show(stage, tick) for motion in motions]
        for motion, leg in zip(motions, legs, strict=True):
            if obstacle := stage.hit(motion.arm, MARGIN, load=not leg.grounded, but=leg.touches):
                return obstacle
    return None
