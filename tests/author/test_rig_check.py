import json

import cv2
import pytest

from rigfarm import api
from rigfarm.cli import main

BASE = """
version: 1
arms: {arm: {robot: piper, home: [0, 0.6, -0.6, 0, 0.9, 0]}}
cameras: {high: {xyz: [0.8, 0.2, 0.6], look_at: [0.33, 0, 0]}}
workspace: {centre: [0.33, 0]}
"""


@pytest.fixture
def changed(tmp_path):
    def write(change):
        (tmp_path / "base.yaml").write_text(BASE)
        (tmp_path / "rig.yaml").write_text(f"extends: base.yaml\n{change}")
        return tmp_path / "rig.yaml"

    return write


@pytest.mark.parametrize(("change", "status"), [("", 0), ("cameras: null", 1)])
def test_the_command_reports_every_probe_and_saves_a_picture(changed, capfd, change, status):
    path = changed(change)
    ended, result = main(["rig", "check", str(path), "--json"]), json.loads(capfd.readouterr().out)
    assert (ended, result["passed"], len(result["probes"])) == (status, not status, 8)
    assert cv2.imread(str(path.with_suffix(".check.png"))).std() > 20


@pytest.mark.parametrize(
    ("change", "probe", "field"),
    [
        ("table: {height: 0.2}", "self_collision", "table.height"),
        ("arms: {arm: {joints: {joint3: {effort: 3}}}}", "gravity_hold", "arms.arm.joints.joint3.effort"),
        ("arms: {arm: {joints: {joint2: {stiffness: 2}}}}", "tracking", "arms.arm.joints.joint2.stiffness"),
        ("workspace: {centre: [0.7, 0.3]}", "reach", "workspace.centre"),
        ("arms: {arm: {joints: {gripper_joint2: {upper: -0.02}}}}", "gripper_travel", "arms.arm.grip.force"),
        ("arms: {arm: {grip: {force: 0.2}}}", "friction_lift", "arms.arm.grip.force"),
        ("cameras: {high: {look_at: [0.8, 2, 0]}}", "cameras", "cameras.high.xyz"),
        ("cameras: {hand: {parent: link6, xyz: [0.1, 0, 0], rpy: [3.14, 0, 0]}}", "cameras", "cameras.hand.xyz"),
    ],
)
@pytest.mark.slow
def test_each_probe_can_fail_and_names_the_field(changed, change, probe, field):
    result = api.check_rig(changed(change))
    found = {each.name: each for each in result.probes}[probe]
    assert not result.passed and not found.passed
    assert f"`{field}`" in found.detail


def test_a_simulator_that_misplaces_links_is_caught(registry, changed, tmp_path):
    from rigfarm.author.rig_check import check_rig

    class Stretched:
        name, capabilities = "stretched", registry.simulators["mujoco"].capabilities

        def load(self, model):
            links = list(model.rig.links)
            links[3] = links[3].but(pose=links[3].pose.but(xyz=(0.2853, 0, 0)))
            return registry.simulators["mujoco"].load(model.but(rig=model.rig.but(links=links)))

    result = check_rig(registry.rig(changed("")), Stretched(), registry.renderers["raster"], tmp_path / "rig.png")
    assert [probe.name for probe in result.probes if not probe.passed] == ["kinematics"]
