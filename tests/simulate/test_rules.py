"""The design's rules, which make every swap a change of one flag."""

import subprocess
import sys

import numpy as np
import pytest

from episodes import causes, executed, run, task_named
from rigfarm.model import Rollout
from rigfarm.motion import Controller
from rigfarm.simulate import SandboxedExpert, execute, replay, resolve
from rigfarm.verify import audit, judge

TASKS = ["place-block", "stack-cups"]


@pytest.mark.parametrize("name", TASKS)
def test_the_built_in_expert_is_admitted(name):
    assert causes(task_named(name), executed(name)) == []


@pytest.mark.parametrize("name", TASKS)
def test_exported_actions_repeat_the_episode_open_loop(name, registry):
    rollout = executed(name).rollout
    again = replay(rollout.model, registry.simulators["mujoco"], rollout.action)
    np.testing.assert_array_equal(again.trace.link_poses, rollout.trace.link_poses)
    np.testing.assert_array_equal(again.state, rollout.state)
    assert judge(task_named(name).goal, again) + audit(again) == []


def test_an_expert_behind_a_pipe_gives_the_same_rollout(registry):
    task, local = task_named("stack-cups"), executed("stack-cups").rollout
    with SandboxedExpert(task.but(expert=task.expert + "\nprint('chatter')\n")) as expert:
        piped = execute(local.model, registry.simulators["mujoco"], expert)
    assert piped.failure is None
    assert piped.rollout.to_bytes()[0] == local.to_bytes()[0]


def test_an_expert_that_dies_behind_the_pipe_is_a_failure(registry, piper_dual):
    task = task_named("place-block", "import os; os._exit(3)")
    with SandboxedExpert(task) as expert:
        failure = execute(resolve(piper_dual, None, task, 0), registry.simulators["mujoco"], expert).failure
    assert (failure.cause, "ended" in failure.detail) == ("expert_error", True)


def test_a_row_holds_the_observation_before_its_command():
    rollout = executed("place-block").rollout
    joints = [index for index, channel in enumerate(rollout.model.rig.action_channels) if channel.unit == "rad"]
    state, action = rollout.state[:, joints], rollout.action[:, joints]
    errors = [np.abs(state[lag : lag + 200] - action[:200]).mean() for lag in range(6)]
    assert np.argmin(errors) >= 1
    np.testing.assert_allclose(state[0], [q for arm in rollout.model.rig.arms for q in arm.home], atol=1e-6)


def test_setpoints_do_not_depend_on_later_actions():
    rollout = executed("place-block").rollout
    first, second = Controller(rollout.model), Controller(rollout.model)
    before = [(first.setpoints(action), second.setpoints(action)) for action in rollout.action[:40]]
    assert all(np.array_equal(a, b) for a, b in before)
    assert not np.array_equal(first.setpoints(rollout.action[40]), second.setpoints(rollout.action[0]))


def test_lagging_servos_still_succeed(piper_dual):
    task, slow = task_named("place-block"), piper_dual.but(servos=piper_dual.servos.but(delay=5 / 30))
    execution = run(task, slow)
    assert causes(task, execution) == []
    state, action = execution.rollout.state, execution.rollout.action
    assert np.argmin([np.abs(state[lag : lag + 200] - action[:200]).mean() for lag in range(12)]) in (7, 8)


STANDS_ALONE = """
import sys
from pathlib import Path
from rigfarm.model import Goal, Rollout, read_yaml
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.registry import Registry
from rigfarm.verify import audit, judge

registry = Registry()
rollout = Rollout.load(sys.argv[1])
goal = Goal(**read_yaml(registry.task_path("place-block") / "goal.yaml"))
assert judge(goal, rollout) + audit(rollout) == []
appearance = draw_appearance(parse_look("plain", None), rollout.model, None, 0)
picture = next(registry.renderers["raster"].render(rollout, appearance))["cam_high"]
assert (picture.mask() == rollout.link_index["bowl"]).sum() > 500
assert not {"mujoco", "pybullet", "pinocchio", "rigfarm.simulate"} & set(sys.modules)
"""


def test_a_stored_rollout_is_judged_and_drawn_with_no_simulator(tmp_path):
    rollout = executed("place-block").rollout
    content, assets = rollout.to_bytes()
    episode = tmp_path / "episodes" / "000000"
    episode.mkdir(parents=True)
    (tmp_path / "assets").mkdir()
    (episode / "rollout.npz").write_bytes(content)
    for digest, asset in assets.items():
        (tmp_path / "assets" / f"{digest}.npz").write_bytes(asset.to_bytes())
    assert Rollout.load(episode).model == rollout.model
    subprocess.run([sys.executable, "-c", STANDS_ALONE, str(episode)], check=True)
