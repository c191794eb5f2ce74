"""The robots' unknowns: how they move what is drawn, and what they make of a rig."""

from dataclasses import replace

import numpy as np
import pytest

from ground.synthetic import recording_of, swept_joints
from rigfarm.errors import InputError
from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.marks import OF_CAMERA, Marks, stepped, travel
from rigfarm.ground.fixed.sight import Placement
from rigfarm.ground.moments import Moment
from rigfarm.model import Camera, Corrections, Pose, apply, forward_kinematics, invert, look_at
from rigfarm.motion import Channels

CAMERA = Camera(width=400, height=300, K=((300, 0, 190), (0, 310, 160), (0, 0, 1)), parent_from_camera=np.eye(4))
NUDGE = 1e-5


@pytest.mark.parametrize("seed", range(3))
def test_jacobians_agree_with_finite_differences(piper_dual, seed):
    rng = np.random.default_rng(seed)
    recording = replace(recording_of(swept_joints(piper_dual, rng, 300), {}), fps=30)
    figure = Figure(piper_dual, [recording], [Moment(0, 40), Moment(0, 170)])
    values, count = rng.normal(0, 0.2, len(figure.unknowns)) * figure.spreads, 40
    placement = Placement(look_at(rng.uniform(0.8, 1.2, 3), (0.2, 0, 0.2)), focal=0.1, centre=(0.01, -0.02))
    frames, parts = rng.integers(2, size=count), rng.integers(len(figure.parts), size=count)
    angles, local = (
        rng.uniform(0, 2 * np.pi, count),
        np.pad(rng.normal(0, 0.03, (count, 3)), ((0, 0), (0, 1)), constant_values=1),
    )
    normals, pivot = np.column_stack([np.cos(angles), np.sin(angles)]), np.array([0.1, -0.1, 1.3])

    def projected(placement, values):
        world = (figure.posed(values).world_from_part[frames, parts] @ local[..., None])[:, :3, 0]
        seen = apply(invert(placement.world_from_camera), world) @ np.transpose(placement.lens(CAMERA).K)
        return np.column_stack([seen[:, :2] / seen[:, 2:], seen[:, 2]])

    def slope(after):
        return ((after - before)[:, :2] * normals).sum(axis=1) / NUDGE

    before, free = projected(placement, values), np.ones(len(values), bool)
    marks = Marks(CAMERA, placement, frames, np.column_stack([before, normals, parts, np.full(count, 2)]))
    moved = [stepped(placement, step, pivot) for step in NUDGE * np.eye(OF_CAMERA)]
    numeric = [slope(projected(each, values)) for each in moved]
    np.testing.assert_allclose(marks.camera_jacobian(pivot).T, numeric, atol=0.05)
    numeric = [slope(projected(placement, values + step)) for step in NUDGE * np.eye(len(values))]
    analytic = marks.figure_jacobian(figure, figure.posed(values), figure.rates(values, free))
    np.testing.assert_allclose(analytic.T, numeric, atol=0.5)
    shifts = [(invert(placement.world_from_camera) @ each.world_from_camera)[:3, 3] / NUDGE for each in moved]
    np.testing.assert_allclose(travel(pivot).T, shifts, atol=1e-3)


def test_a_corrected_rig_stands_as_the_real_one_and_is_labelled_in_its_readings(piper_dual):
    base, pose = piper_dual.arms[1].base, Pose.at((0.1, -0.4, 0), (0, 0, 0.3))
    real = Corrections(joint_offsets={"left/joint2": 0.05}, poses={base: pose}).applied(piper_dual)
    assert forward_kinematics(real.links, {})[base] == pytest.approx(pose.matrix)
    assert real.arms[0].home[1] == pytest.approx(piper_dual.arms[0].home[1] + 0.05)
    at_home = [
        Channels(rig).action({arm.name: np.array(arm.resting) for arm in rig.arms}) for rig in (real, piper_dual)
    ]
    assert at_home[0] == pytest.approx(at_home[1], abs=1e-6)


def test_corrections_of_another_rig_are_refused(piper):
    with pytest.raises(InputError, match=r'corrections\.joint_offsets: .* no "left/joint2"'):
        Corrections(joint_offsets={"left/joint2": 0.05}).applied(piper)
