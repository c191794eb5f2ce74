import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from rigfarm.model import (
    CONTACT,
    Box,
    Camera,
    Capsule,
    Cylinder,
    Pose,
    Sphere,
    apply,
    invert,
    look_at,
    merge_contacts,
    triangulate,
)
from rigfarm.model.objects import Block

vectors = st.tuples(*[st.floats(-3, 3)] * 3)
lengths = st.floats(0.01, 0.5)


@given(vectors, vectors)
def test_poses_follow_the_urdf_convention_and_invert(xyz, rpy):
    matrix = Pose.at(xyz, rpy).matrix
    np.testing.assert_allclose(matrix, trimesh.transformations.compose_matrix(angles=rpy, translate=xyz), atol=1e-9)
    np.testing.assert_allclose(invert(matrix) @ matrix, np.eye(4), atol=1e-9)


@given(vectors, st.floats(0.1, 3))
def test_a_camera_has_its_target_in_the_middle_and_up_above_it(eye, ahead):
    target = np.add(eye, (ahead, 0.3, -0.5))
    middle, above = apply(invert(look_at(eye, target)), [target, np.add(target, (0, 0, 0.1))])
    assert middle[:2] == pytest.approx((0, 0), abs=1e-9)
    assert middle[2] > 0 > above[1]


def test_resizing_keeps_the_corners_of_the_view():
    camera = Camera(
        width=640, height=480, K=((500, 0, 300), (0, 510, 250), (0, 0, 1)), parent_from_camera=np.eye(4).tolist()
    )
    ray = np.linalg.solve(camera.K, (639.5, 479.5, 1))
    assert camera.resized(224, 224).K @ ray == pytest.approx((223.5, 223.5, 1))


@given(lengths, lengths)
def test_meshes_face_outwards_and_have_their_shapes_volume(a, b):
    ball = 4 / 3 * np.pi * a**3
    for shape, volume in (
        (Box(size=(a, b, a)), a * a * b),
        (Sphere(radius=a), ball),
        (Cylinder(radius=a, length=b), np.pi * a * a * b),
        (Capsule(radius=a, length=b), ball + np.pi * a * a * b),
    ):
        mesh = triangulate(shape)
        assert trimesh.Trimesh(mesh.vertices, mesh.faces).volume == pytest.approx(volume, rel=0.04)


@given(lengths, lengths, lengths)
def test_a_block_has_a_solid_boxs_inertia(x, y, z):
    inertia = Block(at=(0, 0), size=(x, y, z), mass=2).build("block").links[0].inertia
    box = trimesh.creation.box((x, y, z))
    np.testing.assert_allclose(inertia.tensor, box.moment_inertia * 2 / box.volume, atol=1e-9)


def test_contact_points_are_summed_within_a_step_and_the_peak_is_kept():
    points = np.array(
        [
            (0, (1, 2), (0, 0, 0), (0, 0, 1), 0.001, 2),
            (0, (2, 1), (1, 0, 0), (0, 0, -1), 0.003, 3),
            (1, (1, 2), (2, 0, 0), (0, 1, 0), 0.002, 2.5),
            (1, (5, 0), (3, 0, 0), (1, 0, 0), 0.0, 1),
        ],
        CONTACT,
    )
    other, pair = merge_contacts(points)
    assert (pair["links"].tolist(), pair["force"], pair["depth"]) == ([1, 2], 5, pytest.approx(0.003))
    assert (pair["point"].tolist(), pair["normal"].tolist()) == ([1, 0, 0], [0, 0, 1])
    assert (other["links"].tolist(), other["normal"].tolist()) == ([0, 5], [-1, 0, 0])
