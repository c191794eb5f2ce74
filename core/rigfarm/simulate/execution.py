"""The host of an expert: it shows the world, plans what is asked, and sends the commands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.errors import suggest
from rigfarm.expert.messages import Together, tame
from rigfarm.expert.requests import Duet, Request, Skill
from rigfarm.expert.skills.carrying import Rest, Wait
from rigfarm.expert.snapshot import ArmState, ObjectState, Snapshot
from rigfarm.model import Array, EpisodeModel, Failure, Phase, Pose, Rollout
from rigfarm.motion import NoPlan, Planner
from rigfarm.protocols import Simulator
from rigfarm.simulate.clock import Clock
from rigfarm.simulate.experts import Expert
from rigfarm.simulate.grasp_library import GraspLibrary


@dataclass(frozen=True)
class Execution:
    """What happened, and why it ended early if it did. Whether it succeeded is for the judge to say."""

    rollout: Rollout
    failure: Failure | None


def execute(model: EpisodeModel, simulator: Simulator, expert: Expert) -> Execution:
    """Run an expert until it is done, fails, or runs out of time."""
    host, failure = _Host(model, simulator), None
    try:
        host.serve(expert)
    except NoPlan as error:
        failure = Failure(cause=error.cause, detail=tame(error.detail))
    return Execution(host.clock.finish(host.phases), failure)


def replay(model: EpisodeModel, simulator: Simulator, actions: Array) -> Rollout:
    """Send exported actions open loop."""
    clock = Clock(model, simulator)
    for action in actions:
        clock.step(action)
    return clock.finish()


class _Host:
    def __init__(self, model: EpisodeModel, simulator: Simulator) -> None:
        self.clock, self._model = Clock(model, simulator), model
        self.phases: list[Phase] = []
        self._planner = Planner(model, GraspLibrary(model.rig, simulator))
        self._commands = dict(self._planner.stage.commands)

    def serve(self, expert: Expert) -> None:
        # A request may take no time, so the time limit alone would not end every expert.
        for _ in range(round(self._model.time_limit * self._model.rig.rate) + 2):
            reply = expert.reply(self._snapshot())
            if reply.error:
                raise NoPlan(reply.cause, reply.error)
            match reply.request:
                case None:
                    return
                case Wait(seconds=seconds):
                    for _ in range(max(round(seconds * self._model.rig.rate), 1)):
                        self._step()
                case Together(skills=skills):
                    for simultaneous in _rounds(skills):
                        self._carry_out(simultaneous)
                case request:
                    self._carry_out([request])
        raise NoPlan("time_limit", f"more requests than there are steps in {self._model.time_limit:g} s")

    def _carry_out(self, requests: Sequence[Request]) -> None:
        for request in requests:
            self._check(request)
        skills = [request for request in requests if isinstance(request, Skill)]
        score = self._planner.plan_duet(requests[0]) if isinstance(requests[0], Duet) else self._planner.plan(skills)
        self.phases += score.phases(self.clock.steps)
        for tick in range(score.ticks):
            self._commands |= score.commands(tick)
            self._step()
        self._planner.look(self.clock.observation, self._commands)
        for arm, thing in filter(None, (request.kept() for request in requests)):
            held = self._planner.stage.held.get(arm)
            if not held or held.object != thing:
                raise NoPlan("grasp_failed", f'arm "{arm}" did not keep hold of {thing}')

    def _step(self) -> None:
        if self.clock.steps >= self._model.time_limit * self._model.rig.rate:
            raise NoPlan("time_limit", f"not done after {self._model.time_limit:g} s")
        self.clock.step(self.clock.channels.action(self._commands))

    def _check(self, skill: Request) -> None:
        stage = self._planner.stage
        if len(set(skill.arms())) < len(skill.arms()):
            raise NoPlan("one_arm", "this skill takes two arms")
        for arm in skill.arms():
            if arm not in stage.arms:
                raise NoPlan("expert_error", f'no arm "{arm}". {suggest(arm, stage.arms)}')
            if getattr(skill, "needs_fingers", True) and not stage.arms[arm].arm.grip:
                raise NoPlan("expert_error", f'arm "{arm}" has no gripper')
        for name in skill.objects():
            if name not in stage.object_links:
                raise NoPlan("expert_error", f'no object "{name}". {suggest(name, stage.object_links)}')

    def _snapshot(self) -> Snapshot:
        self._planner.look(self.clock.observation, self._commands)
        stage = self._planner.stage
        objects = {
            item.name: ObjectState(
                kind=item.kind,
                pose=Pose.of(stage.pose_of(item.name)),
                size=np.ptp(stage.corners[item.name], axis=0).tolist(),
                parts={part: Pose.of(stage.part(item.name, part)) for part in item.parts},
                joints={part: stage.joints[joint.name] for part in item.parts if (joint := item.joint_of(part))},
            )
            for item in self._model.objects
        }
        arms = {
            name: ArmState(
                base=arm.shoulder.tolist(),
                length=arm.length,
                tool=Pose.of(stage.tool(name)),
                opening=arm.arm.grip.opening if arm.arm.grip else None,
                holding=stage.held[name].object if name in stage.held else None,
            )
            for name, arm in stage.arms.items()
        }
        return Snapshot(time=self.clock.steps / self._model.rig.rate, objects=objects, arms=arms)


def _rounds(skills: Sequence[Skill]) -> Iterator[list[Skill]]:
    """Split skills where an arm comes up again, and leave out a rest that its arm would only get up from."""
    current: list[Skill] = []
    for index, skill in enumerate(skills):
        if isinstance(skill, Rest) and any(later.arm == skill.arm for later in skills[index + 1 :]):
            continue
        if any(earlier.arm == skill.arm for earlier in current):
            yield current
            current = []
        current.append(skill)
    yield current
