from dataclasses import replace

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from episodes import causes, executed, installed, run, task_named
from rigfarm.model import EpisodeModel, Pose, apply, attempt_seed
from rigfarm.model.goal.folding import Flat, Folded, Pinched
from rigfarm.model.objects import Block
from rigfarm.model.objects.textiles import Towel
from rigfarm.motion import setpoints
from rigfarm.motion.cloth import edges_of
from rigfarm.simulate.probes.pinching import cloth_pinch
from rigfarm.verify import judge

TASK = "fold-towel"
TOWEL = Towel().build("towel")
# Shut jaws press on one corner and shove it across the towel.
CRUMPLE = """
towel = world["towel"]
arm = world.arms[0]
corner, middle = (towel.pose.matrix @ (x, y, 0, 1) for x, y in ((-0.11, 0.11), (-0.02, 0.02)))
yield arm.grip(0.0)
yield arm.move((*corner[:2], 0.04), (0, 0, 1, 0))
for point, height in ((corner, 0.012), (middle, 0.012), (middle, 0.05)):
    yield arm.move((*point[:2], height), straight=True)
"""


def admitted():
    """A farm's first. About one layout in five is rejected, and a last bit of rounding can decide which."""
    for index in range(3):
        if not causes(task_named(TASK), execution := executed(TASK, seed=attempt_seed(1, index))):
            return execution.rollout
    pytest.fail("three layouts in a row were rejected")


def fails(rollout, *predicates):
    return [failure.cause for failure in judge(task_named(TASK).goal.but(all=predicates), rollout)]


def rig_from(tmp_path, text):
    (tmp_path / "rig.yaml").write_text(text)
    return installed().rig(str(tmp_path / "rig.yaml"))


@pytest.mark.slow
def test_the_towel_is_folded_by_two_arms_and_then_by_one():
    rollout = admitted()
    assert fails(rollout, Folded(object="towel", into="quarters"), Pinched(object="towel", arms=(2, 1))) == []
    assert fails(rollout, Folded(object="towel", into="halves")) == ["not_folded"]
    assert fails(rollout, Pinched(object="towel", arms=(1, 2))) == ["not_pinched"]


@pytest.mark.slow
def test_a_towel_is_not_flat_or_in_quarters_between_the_folds():
    rollout = admitted()
    first, second = sorted({phase.start for phase in rollout.phases if phase.name == "fold"})

    def until(tick):
        trace = replace(rollout.trace, cloth=rollout.trace.cloth[: tick + 1])
        return replace(rollout, trace=trace, action=rollout.action[:tick])

    halved = until(min(phase.start for phase in rollout.phases if phase.name == "approach" and phase.start > first))
    assert fails(halved, Folded(object="towel", into="halves"), Flat(object="towel")) == []
    assert fails(halved, Folded(object="towel", into="quarters")) == ["not_folded"]
    assert fails(until(second + 25), Flat(object="towel")) == ["not_flat"]


@pytest.fixture(scope="module")
def aloft(tmp_path_factory):
    """Plain MuJoCo, stepped through the export until the first fold is at its highest."""
    rollout, folder = admitted(), tmp_path_factory.mktemp("mjcf")
    installed().simulators["mujoco"].export(rollout.model, setpoints(rollout), folder)
    model = mujoco.MjModel.from_xml_path(str(folder / "scene.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("start").id)
    tick = next((phase.start + phase.stop) // 2 for phase in rollout.phases if phase.name == "fold")
    for row in np.load(folder / "ctrl.npy")[: tick * rollout.model.substeps]:
        data.ctrl[:] = row
        mujoco.mj_step(model, data)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_flex(model, data)
    return rollout, tick, model, data


@pytest.mark.slow
def test_plain_mujoco_repeats_the_cloth(aloft):
    rollout, tick, _, data = aloft
    np.testing.assert_allclose(data.flexvert_xpos, rollout.cloth("towel")[tick], atol=1e-5)
    np.testing.assert_allclose(data.body("towel").xpos, rollout.poses("towel")[tick, :3], atol=1e-5)


@pytest.mark.parametrize(("friction", "drops"), [(1.2, False), (0.0, True)])
@pytest.mark.slow
def test_a_lifted_towel_drops_when_the_fingers_lose_their_friction(aloft, friction, drops):
    rollout, _, model, data = aloft
    model, data = model.__copy__(), data.__copy__()
    fingers = [model.body(link).id for arm in rollout.model.rig.arms for jaw in arm.jaws for link in jaw]
    model.geom_friction[np.isin(model.geom_bodyid, fingers)] *= friction / 1.2
    mujoco.mj_step(model, data, round(1.5 / model.opt.timestep))
    geoms = data.contact.geom[(data.contact.flex >= 0).any(axis=1)].max(axis=1)
    touched = set(model.geom_bodyid[geoms[geoms >= 0]]) - {model.body("table").id}
    assert touched == (set() if drops else set(fingers))


def test_the_judge_fails_a_crumpled_towel():
    execution = executed(TASK, CRUMPLE)
    assert execution.failure is None
    rollout = execution.rollout
    assert np.linalg.norm(rollout.cloth("towel")[-1] - rollout.cloth("towel")[0], axis=1).max() > 0.1
    assert fails(rollout, *(Folded(object="towel", into=into) for into in ("halves", "quarters"))) == ["not_folded"] * 2


def test_the_probe_passes_jaws_with_friction_and_no_others(piper_dual, tmp_path):
    grips = "arms: {left: {grip: {friction: 0}}, right: {grip: {friction: 0}}}"
    slippery, hands = rig_from(tmp_path, f"version: 1\nextends: piper-dual\n{grips}"), installed().rig("yam-sharpa")
    engine = installed().simulators["mujoco"]
    assert cloth_pinch(piper_dual, piper_dual.arms[0], TOWEL, engine) is None
    assert "slips out" in cloth_pinch(slippery, slippery.arms[0], TOWEL, engine)
    assert "has a hand" in cloth_pinch(hands, hands.arms[0], TOWEL, engine)


def test_one_arm_or_a_hand_refuses_before_it_moves(tmp_path):
    alone = rig_from(tmp_path, "version: 1\nextends: piper-dual\narms: {right: null}\ncameras: {cam_right_wrist: null}")
    for rig, cause in ((alone, "one_arm"), (installed().rig("yam-sharpa"), "no_grasp")):
        execution = run(task_named(TASK), rig)
        assert (execution.failure.cause, execution.rollout.steps) == (cause, 1)


def test_only_cloth_lengthens_the_physics_step(piper_dual):
    rigid = EpisodeModel(rig=piper_dual, objects=(Block().build("block"),), instruction="")
    assert rigid.timestep <= 0.002 < rigid.but(objects=(TOWEL,)).timestep


@given(st.floats(-3, 3), st.booleans())
def test_edges_are_found_however_the_cloth_lies(yaw, halved):
    points = TOWEL.corners
    points[:, 0] = np.abs(points[:, 0]) if halved else points[:, 0]
    edges = edges_of(TOWEL.cloth, apply(Pose.at((0.3, 0.1, 0), (0, 0, yaw)).matrix, points))
    assert sorted(edge.depth for edge in edges) == pytest.approx([0.14 if halved else 0.28] * 2 + [0.28] * 2, abs=1e-5)
    assert {edge.stack for edge in edges} == {TOWEL.cloth.thickness * (2 if halved else 1)}


@given(st.floats(0.15, 0.6), st.floats(0.15, 0.6))
def test_a_towel_has_the_area_that_it_is_asked_for(length, width):
    assert Towel(size=(length, width)).build("towel").cloth.areas.sum() == pytest.approx(length * width, rel=0.002)


def test_bad_figures_and_goals_are_refused():
    with pytest.raises(ValidationError, match="thickness"):
        Towel(thickness=0.001)
    assert "not of cloth" in Folded(object="block").objection({"block": Block().build("block")})
