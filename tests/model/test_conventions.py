import json

import jsonschema
import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rigfarm import api
from rigfarm.errors import InputError
from rigfarm.model import forward_kinematics, invert
from rigfarm.motion import Channels

ONE_ARM = "version: 1\narms: {arm: {robot: piper, base: {xyz: [0.1, 0.2, 0], rpy: [0, 0, 0.5]}}}\n"
COMMAND = {"arm": np.array([0.5, 1.0, -1.0, 0.1, 0.6, -0.2, 0.025])}


@pytest.fixture(scope="module")
def rig_of(registry, tmp_path_factory):
    def load(text, name="rig.yaml", folder=None):
        path = (folder or tmp_path_factory.mktemp("rig")) / name
        path.write_text(text)
        return registry.rig(path)

    return load


def exported(rig):
    return dict(zip((channel.name for channel in rig.action_channels), Channels(rig).action(COMMAND), strict=True))


def test_names_order_units_signs_and_ranges(rig_of):
    rig = rig_of(
        ONE_ARM
        + """
channels:
  angles: deg
  gripper: {closed: 100, open: 0}
  each:
    joint1: {name: pan.pos, sign: -1, offset: 90}
    joint2: {range: [-100, 100]}
  order: [gripper, pan.pos, joint2, joint3, joint4, joint5, joint6]
"""
    )
    values = exported(rig)
    assert list(values)[:2] == ["gripper", "pan.pos"]
    expected = {"gripper": 75, "pan.pos": 90 - 28.648, "joint2": -100 + 200 / np.pi, "joint3": -57.296}
    assert {name: values[name] for name in expected} == pytest.approx(expected, abs=0.001)
    channels = Channels(rig)
    assert channels.commands(channels.action(COMMAND), COMMAND)["arm"] == pytest.approx(COMMAND["arm"], abs=1e-6)


def test_an_end_effector_action_is_the_flange_in_the_arms_base(rig_of):
    rig = rig_of(ONE_ARM + "channels: {action: end_effector, lengths: mm}")
    world_from = forward_kinematics(rig.links, rig.arms[0].positions(COMMAND["arm"][:6]))
    pose = invert(world_from["arm/base_link"]) @ world_from["arm/link6"]
    expected = [*pose[:3, 3] * 1000, *Rotation.from_matrix(pose[:3, :3]).as_euler("xyz"), 25]
    assert list(exported(rig).values()) == pytest.approx(expected, abs=1e-3)
    assert rig.state_channels[0].name == "joint1"


@given(st.integers(0, 10**6))
def test_an_end_effector_action_leads_back_to_its_joints(rig_of, seed):
    channels, random = Channels(rig_of(ONE_ARM + "channels: {action: end_effector}")), np.random.default_rng(seed)
    command = COMMAND["arm"] + random.uniform(-0.4, 0.4, 7) * (1, 1, 1, 1, 1, 1, 0)
    before = {"arm": command + random.normal(0, 0.03, 7)}
    assert channels.commands(channels.action({"arm": command}), before)["arm"] == pytest.approx(command, abs=3e-3)


@pytest.mark.parametrize(
    ("channels", "message"),
    [
        ("{each: {joint_1: {sign: -1}}}", 'channels.each: no channel "joint_1". Did you mean "joint1"'),
        ("{each: {joint1: {name: joint2}}}", 'two channels are called "joint2"'),
        ("{each: {joint1: {sign: 2}}}", "channels.each.joint1.sign"),
        ("{order: [joint1]}", "Missing: joint2"),
        ("{order: [joint1, joint1]}", "given twice"),
        ("{gripper: {closed: 1, open: 1}}", "must differ"),
        ("{angles: degrees}", "'rad', 'deg', "),
        ("{action: end_effector, each: {eef_x: {range: [0, 1]}}}", "no limits"),
    ],
)
def test_conventions_that_cannot_be_are_refused(rig_of, channels, message):
    with pytest.raises(InputError, match=message):
        rig_of(f"{ONE_ARM}channels: {channels}")


def test_extending_changes_some_keys_and_removes_others(rig_of, piper_dual):
    rig = rig_of(
        "extends: piper-dual\nrate: 15\ncameras: {cam_left_wrist: null, cam_high: {distortion: [0.1, 0, 0, 0]}}"
    )
    assert (rig.rate, list(rig.cameras)) == (15, ["cam_high", "cam_right_wrist"])
    assert rig.cameras["cam_high"] == piper_dual.cameras["cam_high"].but(distortion=(0.1, 0, 0, 0))
    assert rig.links == piper_dual.links


def test_an_inherited_path_is_from_the_file_that_gave_it(rig_of, tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "parent.yaml").write_text("version: 1\narms: {arm: {robot: arm.urdf}}")
    (tmp_path / "base" / "arm.urdf").write_text("<robot")
    with pytest.raises(InputError, match=r"base.arm\.urdf"):
        rig_of("extends: base/parent.yaml", folder=tmp_path)


@pytest.mark.parametrize(("parent", "message"), [("rig.yaml", "leads back"), ("piper_dual", 'mean "piper-dual"')])
def test_a_parent_that_cannot_be_is_refused(rig_of, parent, message):
    with pytest.raises(InputError, match=message):
        rig_of(f"extends: {parent}")


def test_the_schema_accepts_the_built_in_rigs_and_refuses_mistakes(registry):
    validator = jsonschema.Draft202012Validator(json.loads(json.dumps(api.rig_schema())))
    validator.check_schema(validator.schema)
    for path in registry.rigs.values():
        validator.validate(yaml.safe_load(path.read_text()))
    assert validator.is_valid({"extends": "piper-dual", "cameras": {"cam_high": None}, "arms": {"left": {"home": [0]}}})
    for wrong in ({"version": 1}, {"extends": "piper-dual", "rat": 3}, {"extends": "a", "channels": {"angles": "x"}}):
        assert not validator.is_valid(wrong)
