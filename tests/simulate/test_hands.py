"""The same experts with dexterous hands, and the search that finds their grasps."""

import dataclasses

import numpy as np
import pytest

from episodes import causes, executed, run, task_named
from rigfarm.expert import Seed
from rigfarm.model import cache_folder
from rigfarm.model.objects import Block, Cup
from rigfarm.motion import HandSearch, floating, jaw_grasps
from rigfarm.motion.hands.search import WRAP_COST
from rigfarm.simulate import grasp_library
from rigfarm.simulate.lift_test import lift_test


@pytest.fixture(scope="module")
def hand(registry):
    rig = registry.rig("tianji-sharpa")
    return floating(rig, rig.arms[1])


@pytest.mark.parametrize("rig", ["yam-dual", pytest.param("yam-sharpa", marks=pytest.mark.slow), "tianji-sharpa"])
def test_the_unchanged_expert_places_the_block(rig):
    assert causes(task_named("place-block"), executed("place-block", rig=rig)) == []


@pytest.mark.parametrize("damage", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_cache_changes_only_the_time(registry, monkeypatch, damage):
    first = executed("place-block", rig="tianji-sharpa").rollout
    files = list((cache_folder() / "grasps").glob("*.npz"))
    assert files
    monkeypatch.setattr(grasp_library, "_known", {})
    if damage:
        for path in files:
            path.write_bytes(path.read_bytes()[:100])
    else:
        monkeypatch.setattr(grasp_library, "HandSearch", None)
    np.testing.assert_array_equal(
        run(task_named("place-block"), registry.rig("tianji-sharpa")).rollout.action, first.action
    )


def test_the_lift_test_refuses_what_would_not_hold(registry, hand):
    block = Block(at=(0, 0)).build("block")
    grasp = next(HandSearch(hand, block).families([]))[0]

    def lifts(item, grasp):
        return lift_test(hand, hand.arms[0], item, grasp, registry.simulators["mujoco"]).passed

    assert lifts(block, grasp)
    assert not lifts(Block(at=(0, 0), mass=3).build("block"), grasp)
    assert not lifts(block, dataclasses.replace(grasp, closed=grasp.released))


@pytest.mark.slow
def test_a_hand_wraps_a_cup(registry, hand):
    cup = Cup(at=(0, 0), top_radius=0.032, bottom_radius=0.028, height=0.12).build("cup")
    wraps = (family[0] for family in HandSearch(hand, cup).families([]) if family and family[0].cost >= WRAP_COST)
    wraps = (grasp for grasp in wraps if np.array_equal(grasp.released, grasp.openings[0]))
    assert any(lift_test(hand, hand.arms[0], cup, grasp, registry.simulators["mujoco"]).passed for grasp in wraps)


def test_a_seed_is_snapped_to_the_surface_and_tried_first(hand, piper_dual):
    bar = Block(at=(0, 0), size=(0.1, 0.03, 0.04)).build("bar")
    seed = Seed(tips=[(0.02, -0.021, 0.025), (0.012, 0.019, 0.025), (0.028, 0.02, 0.025)])
    best = min(jaw_grasps(piper_dual.arms[0], bar.links[0], np.eye(4), [seed]), key=lambda grasp: grasp.cost)
    assert best.world_from_tool[:3, 3] == pytest.approx((0.02, 0, 0.025), abs=1e-4)
    assert next(HandSearch(hand, bar).families([seed]))[0].cost < 0
