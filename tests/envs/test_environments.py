import shutil
import unittest

import av
import gymnasium
import numpy as np
import pyarrow.parquet as pq
import pytest
from dm_env import test_utils
from gymnasium.utils.env_checker import check_env

from rigfarm import api
from rigfarm.envs import dm_control
from rigfarm.envs.cameras import Cameras
from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import Rollout
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.simulate import Clock

ID, STATE = "rigfarm.envs.gymnasium:Rigfarm-v0", "observation.state"
BLIND = {"task": "place-block", "rig": "piper-dual", "renderer": "none"}
OTHER_CONVENTIONS = """version: 1
extends: piper-dual
channels: {action: end_effector, angles: deg, gripper: {closed: 1, open: 0}}
servos: {delay: 0.1667}
"""


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    path = tmp_path_factory.mktemp("rig") / "other.yaml"
    path.write_text(OTHER_CONVENTIONS)
    return path


@pytest.fixture(scope="module")
def farm(rig):
    api.run("place-block", rig=rig, out=rig.parent / "farm", n=1, seed=7, size=(160, 120), workers=1)
    return rig.parent / "farm"


@pytest.fixture(scope="module")
def rows(farm):
    table = pq.read_table(farm / "lerobot" / "data")
    return {key: np.array(table[key].to_pylist(), np.float32) for key in (STATE, "action")}


@pytest.fixture(scope="module")
def brief_task(registry, tmp_path_factory):
    folder = shutil.copytree(registry.task_path("place-block"), tmp_path_factory.mktemp("task") / "brief")
    with (folder / "task.yaml").open("a") as file:
        file.write("time_limit: 1\n")
    return folder


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized", "error::UserWarning:gymnasium.utils.passive.*")
def test_gymnasiums_checker_passes():
    check_env(gymnasium.make(ID, task="place-block", rig="piper-dual", size=(32, 24)).unwrapped)


class TestDmEnv(test_utils.EnvironmentTestMixin, unittest.TestCase):
    @pytest.fixture(autouse=True)
    def task(self, brief_task):
        self.options = BLIND | {"task": brief_task}

    def make_object_under_test(self):
        return dm_control.RigfarmEnv(seed=0, **self.options)

    def make_action_sequence(self):
        return [self.make_action()] * 35


def test_a_replay_shows_what_the_dataset_holds_and_succeeds(farm, rows):
    env = gymnasium.make(ID, farm=farm, draw_every=100, end_on_success=False)
    observation, _ = env.reset(options={"episode": 0})
    videos = {}
    for path in (farm / "lerobot" / "videos").glob("*/*/*.mp4"):
        with av.open(str(path)) as video:
            videos[path.parents[1].name] = [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode()]
    assert set(observation) == {STATE, *videos}
    for step, (state, action) in enumerate(zip(rows[STATE], rows["action"], strict=True)):
        assert np.array_equal(observation[STATE], state) and observation in env.observation_space
        assert action in env.action_space
        if step % 100 == 0:
            # What is left is the video's compression.
            assert max(np.abs(observation[key] - frames[step]).mean() for key, frames in videos.items()) < 5
        observation, *_ = env.step(action)
    assert env.unwrapped.finish() | {"task": ""} == {"task": "", "is_success": True, "failures": [], "audits": []}


def test_a_seed_gives_the_farms_attempts_and_success_ends_the_episode(farm, rig, rows):
    env = dm_control.RigfarmEnv(seed=7, **BLIND | {"rig": rig})
    step = env.reset(attempt=len((farm / "attempts.jsonl").read_text().splitlines()) - 1)
    actions = iter([*rows["action"], *[rows["action"][-1]] * 60])
    while not step.last():
        assert not step.reward
        step = env.step(next(actions))
    assert (step.reward, step.discount) == (1, 0)


def test_stopping_early_is_judged_a_failure(farm, rows):
    env = gymnasium.make(ID, farm=farm, renderer="none").unwrapped
    env.reset(options={"episode": 0})
    for action in rows["action"][: len(rows["action"]) // 2]:
        env.step(action)
    assert not env.finish()["is_success"]
    with pytest.raises(RigfarmError, match="has ended"):
        env.step(action)


@pytest.mark.parametrize("sim", ["mujoco", "pybullet"])
def test_wild_actions_are_limited_until_time_is_up(brief_task, rig, sim):
    env, random = gymnasium.make(ID, **BLIND | {"task": brief_task, "rig": rig, "sim": sim}), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(30):
        observation, reward, terminated, truncated, info = env.step(random.choice([-1e300, -500, 500, 1e300], 14))
        assert observation in env.observation_space
    assert (reward, terminated, truncated) == (0, False, True) and info["failures"]


@pytest.mark.parametrize(
    ("action", "message"),
    [([0] * 13 + [np.nan], "right_gripper is nan"), (np.zeros((1, 14)), r"not \(14,\)"), ("go", "not an array")],
)
def test_an_action_that_is_no_action_is_refused(action, message):
    env = gymnasium.make(ID, **BLIND).unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match=message):
        env.step(action)


def test_bad_options_name_the_choices(farm):
    with pytest.raises(InputError, match='Did you mean "renderer"'):
        dm_control.RigfarmEnv(**BLIND, render="none")
    with pytest.raises(InputError, match="`farm` sets task, rig already"):
        dm_control.RigfarmEnv(**BLIND, farm=farm)
    with pytest.raises(InputError, match="has no episode 3"):
        dm_control.RigfarmEnv(farm=farm).reset(episode=3)


def test_each_episode_tells_its_own_instruction():
    environment = gymnasium.make(ID, **BLIND)
    assert len({environment.reset(seed=seed)[1]["task"] for seed in range(8)}) > 1


@pytest.mark.parametrize("name", ["raster", "mujoco"])
def test_a_kept_scene_shows_what_a_new_one_would(registry, farm, name):
    renderer = registry.renderers[name]
    if unmet := [need.detail for need in getattr(renderer, "needs", list)() if not need.met]:
        pytest.skip(unmet[0])
    rollout = Rollout.load(farm / "episodes" / "000000")
    clock = Clock(rollout.model, registry.simulators["mujoco"])
    appearance = draw_appearance(parse_look("plain", None), rollout.model, None, seed=0)
    kept = Cameras(renderer, rollout.model, appearance)
    first = kept.draw(clock.observation)
    for action in rollout.action[:70]:
        clock.step(action)
    new = Cameras(renderer, rollout.model, appearance)
    now, expected = kept.draw(clock.observation), new.draw(clock.observation)
    kept.close()
    new.close()
    assert all(np.array_equal(now[camera], expected[camera]) for camera in expected)
    assert not np.array_equal(now["cam_high"], first["cam_high"])
