import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rigfarm.ground.inpaint import inpaint
from rigfarm.ground.lens import Lens
from rigfarm.ground.plates import make_plate
from rigfarm.ground.response import color_response
from rigfarm.ground.table import assume_table
from rigfarm.model import Camera, Link, Material, Sphere, Visual, look_at


def camera_at(eye, target, **more):
    K = ((200, 0, 162), (0, 205, 118), (0, 0, 1))
    return Camera(width=320, height=240, K=K, parent_from_camera=look_at(eye, target).tolist(), **more)


def disc(centre, radius, shape=(240, 320)):
    return cv2.circle(np.zeros(shape, np.uint8), np.rint(centre).astype(int).tolist(), radius, 1, -1) > 0


@settings(max_examples=12)
@given(st.floats(-0.2, 0.2), st.floats(-0.004, 0.004), st.floats(-0.55, 0.55), st.floats(-0.4, 0.4))
def test_a_lens_moves_a_spot_as_opencv_projects_it(k1, p1, x, y):
    lens = Lens(camera_at((1, 0, 0), (0, 0, 0), distortion=(k1, 0.05, p1, -p1, 0)))
    zero, point = np.zeros(3), np.array([[x, y, 1.0]])
    bent = np.rint(cv2.projectPoints(point, zero, zero, np.array(lens.camera.K), np.array(lens.camera.distortion))[0])
    spot = disc(bent.ravel(), 5)
    straight = lens.straighten(spot)
    assert np.argwhere(straight).mean(axis=0)[::-1] == pytest.approx((lens.pinhole.K @ point[0])[:2], abs=0.9)
    back = lens.bend(straight.astype(np.int16) - 1) >= 0
    assert np.argwhere(back).mean(axis=0) == pytest.approx(np.argwhere(spot).mean(axis=0), abs=0.6)


@pytest.mark.parametrize("slope", [0.15, -1.3])
def test_an_edge_runs_on_through_a_hole(slope):
    y, x = np.mgrid[:120, :160]
    picture = np.where((y - 60 > slope * (x - 80))[..., None], (170, 130, 80), (60, 70, 90)).astype(np.float32)
    hole = disc((80, 66), 28, (120, 160))
    filled = inpaint(picture * ~hole[..., None], hole)
    assert (filled[~hole] == picture[~hole]).all()
    assert (np.abs(filled - picture).max(axis=2)[hole] > 30).mean() < 0.04


def test_a_plate_has_no_robot_no_passer_by_and_no_seam_of_white_balance():
    room = cv2.resize(np.random.default_rng(0).uniform(70, 170, (12, 16, 3)), (320, 240))
    masks = [disc((60 + 65 * index, 120), 45) for index in range(4)]
    images = [np.where(mask[..., None], 255, room) for mask in masks]
    images[0] = images[0] * (1.35, 1.0, 0.8)
    images[1][10:50, 200:260] = 0
    plate = make_plate([image.clip(0, 255).astype(np.uint8) for image in images], masks)
    assert not plate.invented.any()
    assert np.abs(plate.pixels - room).max() < 8


def test_a_robot_that_fills_the_picture_still_gives_a_plate():
    plate = make_plate([np.zeros((48, 64, 3), np.uint8)], [np.ones((48, 64), bool)])
    assert plate.invented.all() and (plate.pixels == 128).all()


def test_the_colour_response_comes_from_the_neutral_parts():
    def part(color):
        return Link(name="link", visuals=(Visual(geometry=Sphere(radius=1), material=Material(color=color)),))

    labels = np.repeat([[0] * 20 + [1] * 20], 40, axis=0)
    # In linear light these levels are 0.503, 0.402 and 0.301. The orange part is white in reality.
    image, plate = np.full((40, 40, 3), (188, 170, 149), np.uint8), np.zeros((40, 40, 3), np.uint8)
    response = color_response([part((1, 1, 1)), part((1, 0.4, 0))], [image], [labels], [labels >= 0], plate)
    assert response.gain == pytest.approx((0.503, 0.402, 0.301), abs=0.005)


def covers(table, x, y):
    return (np.abs(np.subtract((x, y), table.centre)) <= np.divide(table.size, 2)).all()


@pytest.mark.parametrize("side", [1, -1])
def test_the_table_lies_under_the_base_and_where_the_camera_looks(rig_of, side):
    rig = rig_of("arms: {arm: {robot: piper, base: {xyz: [0, 0, 0.7]}}}")
    table, in_view = assume_table(rig, [camera_at((0.01, side * 0.45, 1.05), (0, side * 0.45, 0.7))])
    assert in_view and table.height == 0.7 and table.provenance["height"].label == "assumed"
    assert covers(table, 0, 0) and covers(table, 0, side * 0.45) and not covers(table, 0, -side * 0.3)


def test_the_rig_s_own_table_height_holds_and_an_unseen_table_is_reported(rig_of):
    rig = rig_of("arms: {arm: {robot: piper}}\ntable: {height: -0.1}")
    table, in_view = assume_table(rig, [camera_at((1, 0, 0.3), (0, 0, 1.5))])
    assert not in_view and table.height == -0.1 and covers(table, 0.35, 0)
