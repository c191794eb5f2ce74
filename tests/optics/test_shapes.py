import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rigfarm.model import Box, Camera, Link, Mesh, Surface, Visual, transform
from rigfarm.model.meshing import lathe
from rigfarm.optics import Shapes
from rigfarm.optics.detail import levels_of

CAMERA = Camera(width=66, height=50, K=[[60, 0, 30], [0, 55, 26], [0, 0, 1]], parent_from_camera=np.eye(4).tolist())


def traced(size, camera_from_box):
    """The depth of a box by the slab method."""
    x, y = np.meshgrid(np.arange(CAMERA.width), np.arange(CAMERA.height))
    box_from_camera = np.linalg.inv(camera_from_box)
    rays = np.stack([x, y, np.ones_like(x)], axis=-1) @ (box_from_camera[:3, :3] @ np.linalg.inv(CAMERA.K)).T
    with np.errstate(divide="ignore"):
        ends = (np.array([-size, size])[:, None, None] / 2 - box_from_camera[:3, 3]) / rays
    enter, leave = ends.min(axis=0).max(axis=-1), ends.max(axis=0).min(axis=-1)
    return np.where((enter < leave) & (enter > 0.005), enter, np.inf)


@given(st.integers(0, 10**6))
def test_boxes_are_drawn_as_rays_find_them_also_when_they_reach_behind_the_camera(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.uniform(0.05, 1.2, (3, 3))
    places = rng.uniform((-0.6, -0.6, 0), (0.6, 0.6, 1.5), (3, 3))
    poses = np.array([transform(xyz, Rotation.random(rng=rng).as_matrix()) for xyz in places])
    links = [Link(name=str(k), visuals=(Visual(geometry=Box(size=size)),)) for k, size in enumerate(sizes.tolist())]
    depth, mask = Shapes(links).draw(poses, CAMERA, np.eye(4))
    depths = np.array([traced(*each) for each in zip(sizes, poses, strict=True)])
    agree = mask == np.where(np.isfinite(depths).any(axis=0), depths.argmin(axis=0), -1)
    assert (~agree).sum() <= 3
    assert np.allclose(depth[agree], depths.min(axis=0)[agree], rtol=2e-3)


def test_a_closed_mesh_has_no_cracks():
    ball = trimesh.creation.icosphere(4, 0.5)
    link = Link(name="ball", visuals=(Visual(geometry=Surface(mesh=Mesh(ball.vertices, ball.faces))),))
    assert (Shapes([link]).draw(transform((0, 0, 0.6))[None], CAMERA, np.eye(4))[1] == 0).all()


def test_poses_must_match_the_links():
    with pytest.raises(ValueError, match="1 x 4 x 4"):
        Shapes([Link(name="a")]).draw(np.zeros((2, 4, 4)), CAMERA, np.eye(4))


@settings(max_examples=3)
@given(st.integers(0, 100))
def test_a_simplified_mesh_stays_within_its_error(seed):
    ball, errors = trimesh.creation.icosphere(3, 0.05), (0.001, 0.004)
    bumps = 1 + 0.2 * np.sin(ball.vertices @ np.random.default_rng(seed).normal(0, 50, 3))
    mesh = Mesh(ball.vertices * bumps[:, None], ball.faces)
    for level, error in zip(levels_of(mesh, errors), errors, strict=True):
        surface = trimesh.Trimesh(level.vertices, level.faces, process=False)
        assert trimesh.proximity.closest_point_naive(surface, mesh.vertices[::3])[1].max() <= 1.001 * error
        assert len(level.faces) < len(mesh.faces) / 2


@settings(max_examples=6)
@given(st.integers(12, 48), st.floats(0.02, 0.06), st.floats(0.01, 0.15))
def test_a_post_on_a_flange_does_not_become_a_cone(sides, radius, height):
    mesh = lathe([(0, 0), (0.08, 0), (0.08, 0.01), (radius, 0.01), (radius, 0.01 + height), (0, 0.01 + height)], sides)
    volumes = [trimesh.Trimesh(each.vertices, each.faces).volume for each in (mesh, *levels_of(mesh, (0.0002,)))]
    assert abs(volumes[1] - volumes[0]) < 0.0002 * trimesh.Trimesh(mesh.vertices, mesh.faces).area


def test_a_hole_in_a_sheet_stays_open():
    washer = lathe([(0.02, 0), (0.05, 0), (0.08, 0)], 48)
    areas = [trimesh.Trimesh(each.vertices, each.faces).area for each in (washer, *levels_of(washer, (0.0005,)))]
    assert areas[1] == pytest.approx(areas[0], rel=0.015)


def test_a_damaged_cache_costs_time_only(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGFARM_CACHE", str(tmp_path))
    ball = trimesh.creation.icosphere(2, 0.0123)
    mesh = Mesh(ball.vertices, ball.faces)
    first = levels_of.__wrapped__(mesh, (0.002,))
    (stored,) = tmp_path.rglob("*.npz")
    stored.write_bytes(stored.read_bytes()[:100])
    assert levels_of.__wrapped__(mesh, (0.002,)) == first
