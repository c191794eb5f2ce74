import mujoco
import numpy as np
import pytest

from episodes import executed
from rigfarm.model import apply, invert, matrices
from rigfarm.motion import setpoints


@pytest.fixture(scope="module")
def exported(registry, tmp_path_factory):
    rollout, folder = executed("stack-cups").rollout, tmp_path_factory.mktemp("mjcf")
    registry.simulators["mujoco"].export(rollout.model, setpoints(rollout), folder)
    model = mujoco.MjModel.from_xml_string((folder / "scene.xml").read_text())
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("start").id)
    for row in np.load(folder / "ctrl.npy"):
        data.ctrl[:] = row
        mujoco.mj_step(model, data)
    mujoco.mj_forward(model, data)
    return rollout, model, data


def test_plain_mujoco_repeats_the_episode(exported):
    rollout, _, data = exported
    for item in rollout.model.objects:
        assert np.linalg.norm(data.body(item.name).xpos - rollout.poses(item.name)[rollout.steps - 1, :3]) < 0.001


def test_nothing_but_contact_holds_objects(exported):
    _, model, data = exported
    assert (model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT)).all()
    assert model.nmocap == 0 and not model.body_gravcomp.any() and not data.xfrc_applied.any()
    assert (model.actuator_trntype == int(mujoco.mjtTrn.mjTRN_JOINT)).all() and model.actuator_forcelimited.all()


def test_cameras_are_where_the_rig_has_them(exported):
    rollout, _, data = exported
    camera = rollout.model.rig.cameras["cam_left_wrist"]
    world_from_camera = matrices(rollout.poses(camera.parent)[rollout.steps]) @ camera.parent_from_camera
    theirs = data.camera("cam_left_wrist")
    ahead_and_above = theirs.xpos + theirs.xmat.reshape(3, 3) @ (0, 0.1, -1)
    assert apply(invert(world_from_camera), ahead_and_above) == pytest.approx((0, -0.1, 1), abs=1e-4)


def test_contact_forces_carry_the_weight_and_the_grip():
    rollout = executed("place-block").rollout
    index, contacts = rollout.link_index, rollout.trace.contacts

    def force(step, first, second):
        rows = contacts[(contacts["step"] == step) & (contacts["links"] == (index[first], index[second])).all(axis=1)]
        return rows["force"].item(), rows["normal"][0]

    weight, normal = force(20, "table", "bowl")
    assert weight == pytest.approx(0.2 * 9.81, rel=0.02)
    assert normal == pytest.approx((0, 0, 1), abs=1e-3)
    carry = next(phase for phase in rollout.phases if phase.name == "carry")
    grip = rollout.model.rig.arm(carry.arm).grip.force
    assert force(carry.start, f"{carry.arm}/gripper_link1", "block")[0] == pytest.approx(grip, rel=0.1)
