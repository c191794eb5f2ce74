"""What the conformance suite leaves open: whole episodes, the other engine, and PyBullet's own habits."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from episodes import causes, executed, task_named
from rigfarm.errors import InputError
from rigfarm.farm import stages
from rigfarm.farm.job import Job
from rigfarm.model import matrices, subtree
from rigfarm.motion.kinematics import kinematics_of
from rigfarm.simulate import Clock, Execution, replay, resolve


@pytest.fixture(scope="module")
def model(piper_dual):
    return resolve(piper_dual, None, task_named("place-block"), 1)


def test_mujocos_actions_do_the_same_in_pybullet(registry):
    theirs = executed("place-block").rollout
    ours = replay(theirs.model, registry.simulators["pybullet"], theirs.action)
    assert causes(task_named("place-block"), Execution(ours, None)) == []
    assert np.abs(ours.trace.qpos - theirs.trace.qpos).max() < 0.005
    assert np.abs(ours.poses("block") - theirs.poses("block"))[:, :3].max() < 0.005
    carry = next(phase for phase in theirs.phases if phase.name == "carry")
    contacts = ours.trace.contacts[ours.trace.contacts["step"] == carry.start]
    grip = ours.model.rig.arm(carry.arm).grip.force
    on_block = contacts["force"][contacts["links"][:, 1] == ours.link_index["block"]]
    assert on_block == pytest.approx([grip, grip], rel=0.1)


@pytest.mark.parametrize("simulator", ["mujoco", "pybullet"])
def test_links_start_where_pinocchio_has_them(registry, model, simulator):
    random, rig = np.random.default_rng(0), model.rig
    kinematics = [kinematics_of(rig, arm) for arm in rig.arms]
    arms = [each.arm.but(home=random.uniform(each.lower, each.upper).tolist()) for each in kinematics]
    seen = registry.simulators[simulator].load(model.but(rig=rig.but(arms=arms))).observe()
    poses = dict(zip((link.name for link in model.links), matrices(seen.link_poses), strict=True))
    for arm, each in zip(arms, kinematics, strict=True):
        found = [poses[link.name] for link in subtree(rig.links, arm.base)]
        np.testing.assert_allclose(found, each.link_poses(np.array(arm.resting)), atol=1e-5)


def test_a_simulation_that_is_dropped_frees_its_client(registry, model):
    clock = Clock(model, registry.simulators["pybullet"])
    import pybullet

    def connected():
        return sum(pybullet.isConnected(client) for client in range(64))

    before = connected()
    del clock
    assert connected() == before - 1


def test_without_the_extras_the_rest_works_and_doctor_says_what_to_install(monkeypatch):
    script = """
import sys
sys.modules.update(pybullet=None, gymnasium=None, dm_env=None, dm_control=None)
sys.modules.update(transformers=None, diffusers=None, anthropic=None, ray=None)
from rigfarm import api
from rigfarm.envs import Trials
diagnosis = api.doctor()
assert diagnosis.passed
print(*(check.detail for check in diagnosis.checks if not check.passed))
Trials(task="place-block", rig="piper-dual").begin(0)
try:
    Trials(task="place-block", rig="piper-dual", sim="pybullet").begin(0)
except api.InputError as error:
    print(error)
"""
    monkeypatch.delenv("RIGFARM_BLENDER", raising=False)
    said = subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE, text=True).stdout
    counts = [said.count(f"pip install 'rigfarm[{extra}]'") for extra in ("pybullet", "gymnasium", "dm-control")]
    assert counts == [2, 1, 1]


def test_what_a_simulator_cannot_do_is_refused_by_name(model, monkeypatch):
    plain = SimpleNamespace(name="plain", capabilities=frozenset({"rigid_bodies"}), load=pytest.fail)
    with pytest.raises(InputError, match='"plain" cannot do coupled_joints'):
        Clock(model, plain)
    monkeypatch.setitem(stages._installed().simulators, "plain", plain)
    rest = {"scene": None, "renderer": None, "look": None, "size": None, "seed": 0}
    with pytest.raises(InputError, match='"plain" cannot do coupled_joints'):
        stages.vet(Job(rig=model.rig, task=task_named("place-block"), simulator="plain", **rest))
