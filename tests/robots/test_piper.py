import hashlib
import runpy
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pinocchio
import pytest
import trimesh
import yaml

from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import forward_kinematics, joints_of, vertices_of
from rigfarm_robots.builtin.robot import DATA, BuiltinRobot
from robots.descriptions import write_cube

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
flange_errors = runpy.run_path(str(BENCHMARKS / "robots.py"))["flange_errors"]
overlaps = runpy.run_path(str(BENCHMARKS / "builtins.py"))["overlaps"]


@pytest.fixture
def piper(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGFARM_CACHE", str(tmp_path / "cache"))
    return BuiltinRobot(DATA / "piper.yaml")


@pytest.fixture
def served(tmp_path, piper, monkeypatch):
    """A PiPER whose one mesh is published on a loopback server, and that mesh's file."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    mesh = tmp_path / "site" / "meshes" / "base.stl"
    mesh.parent.mkdir(parents=True)
    trimesh.convex.convex_hull(vertices_of(piper.load().links[0].visuals)).export(mesh)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        files = {"base_link": {"path": "meshes/base.stl", "sha256": hashlib.sha256(mesh.read_bytes()).hexdigest()}}
        sheet = yaml.safe_load((DATA / "piper.yaml").read_text())
        sheet["skin"] = {"url": f"http://127.0.0.1:{server.server_port}/", "files": files}
        (tmp_path / "piper.yaml").write_text(yaml.safe_dump(sheet, sort_keys=False))
        yield BuiltinRobot(tmp_path / "piper.yaml"), mesh
        server.shutdown()


def physics(robot):
    return robot.but(links=[link.but(visuals=()) for link in robot.links], skin="")


def test_the_flange_is_where_a_real_arm_logged_it(shared, piper):
    log = shared / "recordings/robochallenge_dual_piper/episode_001533/states/right_states.jsonl"
    metres, _ = flange_errors(piper.load(), log)
    assert len(metres) == 1100
    assert metres.max() < 0.0005


def test_kinematics_limits_and_masses_are_the_makers(shared, piper):
    model = pinocchio.buildModelFromUrdf(str(shared / "robots/piper/piper/urdf/piper_with_gripper.expanded.urdf"))
    robot, data, names = piper.load(), model.createData(), list(model.names)[1:]
    joints = joints_of(robot.links)
    assert [joints[name].lower for name in names] == pytest.approx(model.lowerPositionLimit)
    assert [joints[name].upper for name in names] == pytest.approx(model.upperPositionLimit)
    assert sum(link.inertia.mass for link in robot.links[1:]) == pytest.approx(pinocchio.computeTotalMass(model))
    for positions in np.random.default_rng(0).uniform(model.lowerPositionLimit, model.upperPositionLimit, (20, 8)):
        pinocchio.framesForwardKinematics(model, data, positions)
        ours = forward_kinematics(robot.links, dict(zip(names, positions, strict=True)))
        for link in robot.links:
            assert ours[link.name] == pytest.approx(data.oMf[model.getFrameId(link.name)].homogeneous, abs=1e-6)


def test_the_makers_meshes_cover_our_shapes_and_change_no_physics(shared, piper):
    own = piper.load()
    piper.fetch_meshes(shared / "robots" / "piper")
    skinned = piper.load()
    assert (own.skin, skinned.skin) == ("own", "maker")
    assert physics(skinned) == physics(own)
    scores = overlaps(own.links, skinned.links, poses=1)
    assert 0.8 <= scores.min() <= scores.max() < 1


def test_the_checksums_are_those_of_the_makers_files(shared):
    for file in yaml.safe_load((DATA / "piper.yaml").read_text())["skin"]["files"].values():
        assert hashlib.sha256((shared / "robots/piper" / file["path"]).read_bytes()).hexdigest() == file["sha256"]


def test_a_download_is_installed_and_a_damaged_cache_is_passed_over(served, caplog):
    robot, _ = served
    (stored,) = robot.fetch_meshes(None).iterdir()
    assert (robot.load().skin, len(robot.load().links[0].visuals)) == ("maker", 1)
    stored.write_bytes(b"not a skin")
    assert robot.load().skin == "own"
    assert "meshes fetch piper" in caplog.text


def test_a_wrong_or_missing_download_installs_nothing(served):
    robot, mesh = served
    write_cube(mesh)
    with pytest.raises(RigfarmError, match="checksum is wrong"):
        robot.fetch_meshes(None)
    mesh.unlink()
    with pytest.raises(RigfarmError, match=r"cannot be downloaded.*--from"):
        robot.fetch_meshes(None)
    assert robot.load().skin == "own"


def test_a_folder_without_the_right_meshes_is_refused(served, tmp_path):
    robot, mesh = served
    write_cube(mesh, 0.5)
    with pytest.raises(InputError, match="off the shape of base_link"):
        robot.fetch_meshes(mesh.parent)
    mesh.unlink()
    with pytest.raises(InputError, match=r'no file "meshes/base\.stl"'):
        robot.fetch_meshes(mesh.parent)
    with pytest.raises(InputError, match="no such folder"):
        robot.fetch_meshes(tmp_path / "absent")
    assert robot.load().skin == "own"
