"""Users' own meshes, as trimesh writes them."""

import shutil

import numpy as np
import PIL.Image
import pytest
import trimesh
import yaml

from episodes import causes, installed, run
from rigfarm.errors import InputError
from rigfarm.model import Task, pack, unpack, vertices_of
from rigfarm.simulate import load_task

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGFARM_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def folder(tmp_path):
    """`place-block`, whose bowl is to be a mesh."""
    return shutil.copytree(installed().task_path("place-block"), tmp_path / "my tâsk")


def load(folder, file, **fields):
    objects = {"block": {"kind": "block", "at": [-0.02, -0.15]}}
    objects["bowl"] = {"kind": "mesh", "file": file, "at": [0, 0.05], **fields}
    (folder / "task.yaml").write_text(yaml.safe_dump({"version": 1, "instruction": "Try.", "objects": objects}))
    return load_task(folder)


def built(folder, file, **fields):
    (folder / "goal.yaml").write_text("version: 1\nall: [{type: at_rest, object: bowl}]")
    return load(folder, file, **fields).objects["bowl"].build("bowl")


def brick():
    return trimesh.creation.box((0.08, 0.04, 0.02))


@pytest.mark.slow
def test_a_hollow_stays_hollow_and_the_task_needs_the_file_no_more(folder, monkeypatch):
    trimesh.creation.revolve([(0, 0), (60, 0), (70, 40), (64, 40), (55, 6), (0, 6)], sections=8).export(
        folder / "a.stl"
    )
    task = load(folder, "a.stl", scale=0.001)
    monkeypatch.setattr("rigfarm.simulate.meshes.solids.MOST_SECONDS", 0)
    assert load_task(folder) == task
    text, assets = pack(task)
    assert folder.parent.name not in text
    shutil.rmtree(folder)
    sent = unpack(Task, text, lambda digest: assets[digest].to_bytes())
    execution = run(sent, installed().rig("piper-dual"))
    assert causes(sent, execution) == []
    assert execution.rollout.poses("block")[-1, 2] == pytest.approx(0.006, abs=0.003)


@pytest.mark.parametrize("kind", ["obj", "stl", "ply", "glb"])
def test_every_format_stands_on_the_origin_with_the_inertia_of_a_solid(folder, kind):
    (folder / "my meshes").mkdir()
    brick().apply_translation((1, 2, 3)).export(folder / "my meshes" / f"brick.{kind}")
    item = built(folder, f"my meshes/brick.{kind}", size=0.16, mass=2)
    size = np.array((0.16, 0.04, 0.08) if kind == "glb" else (0.16, 0.08, 0.04))
    for points in (item.corners, vertices_of(item.links[0].visuals)):
        assert np.array([points.min(axis=0), points.max(axis=0)]) == pytest.approx(
            size * [(-0.5, -0.5, 0), (0.5, 0.5, 1)], abs=1e-5
        )
    assert np.diag(item.links[0].inertia.tensor) == pytest.approx(2 * (size @ size - size**2) / 12, rel=1e-3)
    assert item.cavity is None


@pytest.mark.parametrize("kind", ["obj", "ply", "glb"])
def test_the_colours_of_vertices_are_kept(folder, kind):
    upper, lower = brick().apply_translation((0, 0, 0.0201)), brick()
    upper.visual.vertex_colors, lower.visual.vertex_colors = RED, BLUE
    (upper + lower).export(folder / f"a.{kind}")
    visuals = built(folder, f"a.{kind}", up="z").links[0].visuals
    heights = {each.material.color: each.geometry.mesh.vertices[:, 2].mean() for each in visuals}
    assert heights == pytest.approx({(1, 0, 0): 0.03, (0, 0, 1): 0.01}, abs=0.001)


@pytest.mark.parametrize("kind", ["obj", "glb"])
def test_a_texture_is_kept(folder, kind):
    mesh, pixels = brick(), np.random.default_rng(0).integers(0, 255, (8, 8, 3), dtype=np.uint8)
    mesh.visual = trimesh.visual.TextureVisuals(uv=mesh.vertices[:, :2] * 10 + 0.5, image=PIL.Image.fromarray(pixels))
    mesh.export(folder / f"a.{kind}")
    (visual,) = built(folder, f"a.{kind}", up="z").links[0].visuals
    assert (visual.material.texture.pixels == pixels).all()
    assert visual.geometry.mesh.uv == pytest.approx(visual.geometry.mesh.vertices[:, :2] * (10, -10) + 0.5, abs=1e-4)


@pytest.mark.parametrize("kind", ["obj", "stl", "stl_ascii", "ply", "ply_ascii", "glb"])
@pytest.mark.parametrize("share", [0.2, 0.6, 0.9])
def test_a_file_that_is_cut_off_is_refused(folder, kind, share):
    ball, name = trimesh.creation.icosphere(2, 0.03), f"a.{kind[:3]}"
    content = ball.export(file_type="ply", encoding="ascii") if kind == "ply_ascii" else ball.export(file_type=kind)
    content = content.encode() if isinstance(content, str) else content
    (folder / name).write_bytes(content[: int(share * len(content))].rstrip(b"\n"))
    with pytest.raises(InputError, match=rf"task.yaml: objects.bowl.file: {name} .*cut off"):
        load(folder, name)


@pytest.mark.parametrize(
    ("file", "fields", "message"),
    [
        ("brik.stl", {}, r'there is no file .*brik.stl.*"brick.stl"'),
        ("empty.obj", {}, "empty.obj is empty"),
        ("brick.step", {}, "Formats: obj, stl, ply, glb"),
        ("millimetres.stl", {}, "would be 80 m long.*`scale: 0.001`"),
        ("brick.stl", {"scale": 0.001}, "would be 8e-05 m long"),
        ("brick.stl", {"scale": 1, "size": 0.1}, "objects.bowl: give `scale` or `size`"),
        ("flat.obj", {}, "is flat"),
        ("../brick.stl", {}, "outside the task's folder"),
    ],
)
def test_bad_meshes_are_explained(folder, file, fields, message):
    for path in (folder / "brick.stl", folder.parent / "brick.stl"):
        brick().export(path)
    brick().apply_scale(1000).export(folder / "millimetres.stl")
    (folder / "empty.obj").touch()
    (folder / "flat.obj").write_bytes(b"\xef\xbb\xbfv 0 0 0\r\nv 0.1 0 0\r\nv 0 0.1 0.1\r\nf 1 2 3\r\n")
    with pytest.raises(InputError, match=message):
        load(folder, file, **fields)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_BYTES", "larger than the limit"), ("MAX_TRIANGLES", "limit is 10")]
)
def test_there_are_limits_on_size(folder, monkeypatch, limit, message):
    monkeypatch.setattr(f"rigfarm.simulate.meshes.reading.{limit}", 10)
    brick().export(folder / "a.stl")
    with pytest.raises(InputError, match=message):
        load(folder, "a.stl")


def test_a_mesh_that_takes_too_long_is_given_up_on(folder, monkeypatch):
    monkeypatch.setattr("rigfarm.simulate.meshes.solids.MOST_SECONDS", 0)
    trimesh.creation.torus(0.04, 0.01).export(folder / "ring.stl")
    with pytest.raises(InputError, match="not cut into convex pieces within 0 s"):
        load(folder, "ring.stl")
