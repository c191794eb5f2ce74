import cv2
import numpy as np
import pytest

from renderers.benches import TABLE, bench, camera, lit_from, pictures, pixel_of, rgb, styled, thing
from rigfarm.model import (
    Box,
    ColorResponse,
    Image,
    Provenance,
    Scene,
    SceneCamera,
    SceneTable,
    Sphere,
    forward_kinematics,
)
from rigfarm.optics import to_linear, to_srgb

PLATE = np.random.default_rng(0).integers(90, 220, (120, 160, 3), np.uint8)
CUBE = thing("cube", Box(size=(0.06, 0.06, 0.06)), (0, 0, 0.1), color=(0.9, 0, 0))


def scene_of(cam, table="measured", plate=PLATE, **more):
    known = SceneTable(**dict(TABLE), provenance={"height": Provenance(label=table)})
    return Scene(cameras={"cam": SceneCamera(**dict(cam), plate=Image(plate), **more)}, table=known)


@pytest.mark.parametrize("distortion", [(), (-0.2, 0.05, 0, 0, 0)])
def test_the_photograph_is_untouched_but_for_things_and_their_shadows(piper_dual, distortion):
    cam = camera(distortion=distortion)
    rollout = bench(piper_dual, CUBE, cam=cam)
    image = rgb(rollout, lit_from(styled(rollout, "real", scene_of(cam)), (1, 0, 1)))
    assert (image[:, 125:] == PLATE[:, 125:]).all()
    assert image[60, 80, 0] > 150 > 60 > image[60, 80, 1]
    shadow = pixel_of(cam, (-0.1, 0, 0))
    assert (image[shadow] / PLATE[shadow] > 0.5).all() and (image[shadow] / PLATE[shadow] < 0.85).all()


@pytest.mark.parametrize(("look", "table"), [("real", "assumed"), ("real+random", "measured")])
def test_an_assumed_or_varied_table_is_drawn_over_the_photograph(piper_dual, look, table):
    cam = camera((0, -1.3, 0.8))
    rollout = bench(piper_dual, CUBE, cam=cam)
    appearance = styled(rollout, look, scene_of(cam, table))
    picture = pictures(rollout, appearance)["cam"]
    relit = 255 * to_srgb(to_linear(PLATE / 255) * appearance.relight)
    kept = (np.abs(picture.rgb() - relit.clip(0, 255)) <= 0.5).all(axis=2)
    near_edge = pixel_of(cam, (0, -0.5, 0))[0]
    assert kept[:near_edge][picture.mask()[:near_edge] >= 0].mean() < 0.01
    assert kept[:30].all()


def photograph_of(cam, *patches):
    """A grey wall, and over it rectangles of the table's plane, each a colour and two corners."""
    plate = np.full((cam.height, cam.width, 3), (120, 124, 128), np.uint8)
    for color, (left, near), (right, far) in patches:
        corners = [pixel_of(cam, (x, y, 0))[::-1] for x, y in ((left, near), (right, near), (right, far), (left, far))]
        cv2.fillConvexPoly(plate, np.array(corners), color)
    return plate


@pytest.mark.parametrize(("color", "pattern"), [((170, 135, 100), "wood"), ((60, 110, 150), "laminate")])
def test_an_assumed_table_carries_on_the_photographed_one_and_its_light(piper_dual, color, pattern):
    cam = camera((0, -1.0, 0.9), width=320, height=240, focal=260)
    light = np.linspace(0.85, 1.15, 320)[:, None]
    plate = (photograph_of(cam, (color, (-0.5, -0.5), (0.5, 0.2))) * light).astype(np.uint8)
    rollout = bench(piper_dual, cam=cam)
    appearance = styled(rollout, "real", scene_of(cam, "assumed", plate))
    image = rgb(rollout, appearance)
    assert appearance.table.pattern == pattern
    for x, y in ((-0.4, -0.3), (0.4, -0.3), (-0.4, 0.35), (0.4, 0.35)):
        row, column = pixel_of(cam, (x, y, 0))
        seen = image[row - 3 : row + 4, column - 3 : column + 4].mean(axis=(0, 1))
        assert seen == pytest.approx(color * light[column], rel=0.06)


@pytest.mark.parametrize(("reach", "kept"), [(0.15, True), (0.42, False)])
def test_a_plate_under_a_base_shows_through_but_not_what_reaches_far(piper_dual, reach, kept):
    cam, table = camera((0, -0.001, 2.0), width=320, height=320, focal=300), TABLE.but(size=(2.0, 2.0))
    x, y, _ = forward_kinematics(piper_dual.links, {})[piper_dual.arms[0].base][:3, 3]
    mount = (20, 20, 20), (x - reach, y - reach), (x + reach, y + reach)
    plate = photograph_of(cam, ((170, 135, 100), (-1, -1), (1, 1)), mount)
    rollout = bench(piper_dual, table=table, cam=cam)
    image = rgb(rollout, styled(rollout, "real", scene_of(cam, "assumed", plate)))
    assert (image[pixel_of(cam, (x + 0.1, y, 0))] == 20).all() == kept


def test_a_plate_is_resized_with_its_camera(piper_dual):
    halves = np.zeros((240, 320, 3), np.uint8)
    halves[:, 200:] = 200
    rollout = bench(piper_dual, cam=camera(width=158, height=118))
    image = rgb(rollout, styled(rollout, "real", scene_of(camera().resized(320, 240), plate=halves)))
    assert (image[:, :98] == 0).all() and (image[:, 99:] == 200).all()


@pytest.mark.parametrize("shade", [0.0, 0.6, 0.9])
def test_things_take_the_colours_that_the_camera_gave_the_robot(piper_dual, shade):
    def linear(srgb):
        return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)

    cam, response = camera((0, -0.5, 0.5), (0, 0, 0.3)), ColorResponse(gain=(0.6, 0.45, 0.3), black=(0.02, 0.03, 0.05))
    rollout = bench(piper_dual, thing("ball", Sphere(radius=0.1), (0, 0, 0.3), color=(shade,) * 3), cam=cam)
    picture = pictures(rollout, styled(rollout, "real", scene_of(cam, response=response)))["cam"]
    seen = linear(picture.rgb()[picture.depth() < 0.5] / 255).mean(axis=0)
    assert seen == pytest.approx(
        np.multiply(response.gain, linear(np.array(shade))) + response.black, rel=0.15, abs=0.005
    )


def test_a_camera_without_a_plate_sees_a_table_in_the_photographs_colour(piper_dual):
    rollout = bench(piper_dual, CUBE, cam=camera(), wrist=camera(parent="holder"))
    scene = scene_of(camera(), plate=np.full((120, 160, 3), (60, 140, 90)))
    wrist = pictures(rollout, styled(rollout, "real", scene))["wrist"].rgb()
    assert np.median(wrist, axis=(0, 1)) == pytest.approx((60, 140, 90), abs=12)


def quarters(side=200):
    """A table's top: red at -x +y, green at +x +y, blue at -x -y, and grey."""
    colors = np.array([[(190, 60, 50), (60, 170, 70)], [(50, 70, 190), (130, 130, 130)]], np.uint8)
    return Image(colors.repeat(side // 2, axis=0).repeat(side // 2, axis=1))


@pytest.mark.parametrize("gain", [(1.0, 1.0, 1.0), (0.6, 0.8, 1.2)])
def test_a_carried_camera_sees_the_photographed_top_in_its_place_and_its_own_colours(piper_dual, gain):
    table, wrist = TABLE.but(size=(0.6, 1.0), yaw=0.5, centre=(0.05, 0)), camera(parent="holder")
    rollout = bench(piper_dual, table=table, cam=camera(), wrist=wrist)
    scene = scene_of(camera())
    scene = scene.but(table=scene.table.but(**dict(table), texture=quarters(), gains={"wrist": gain}))
    image = pictures(rollout, styled(rollout, "real", scene))["wrist"].rgb()
    for row, column in np.ndindex(2, 2):
        place = table.link().pose.matrix @ (0.05 * (2 * column - 1), 0.05 * (1 - 2 * row), 0, 1)
        expected = 255 * to_srgb(to_linear(quarters(2).pixels[row, column] / 255) * gain)
        assert image[pixel_of(wrist, place[:3])] == pytest.approx(expected, abs=7)


def test_a_carried_camera_sees_beyond_the_table_what_the_plate_shows_there(piper_dual):
    view = {"eye": (0, -0.9, 0.4), "target": (0, 0, 0.25)}
    plate = np.zeros((120, 160, 3), np.uint8)
    plate[:, :80], plate[:, 80:] = (40, 140, 60), (170, 60, 120)
    rollout = bench(piper_dual, cam=camera(**view), wrist=camera(**view, parent="holder"))
    image = pictures(rollout, styled(rollout, "real", scene_of(camera(**view), plate=plate)))["wrist"].rgb()
    assert image[25, [45, 115]] == pytest.approx(plate[25, [45, 115]], abs=10)


def test_words_cover_the_real_table_alike_in_every_camera_and_relight_the_room(piper_dual):
    view, grey = {"eye": (0, -1.0, 0.9), "width": 320, "height": 240, "focal": 260}, np.full((240, 320, 3), 200)
    rollout = bench(piper_dual, cam=camera(**view), wrist=camera(**view, parent="holder"))
    look = styled(rollout, "large red checks, blue light", scene_of(camera(**view), plate=grey))
    seen = pictures(rollout, look)
    fixed, carried = (seen[name].rgb()[110:170, 100:220].astype(float) for name in ("cam", "wrist"))
    assert np.corrcoef(fixed[..., 1].ravel(), carried[..., 1].ravel())[0, 1] > 0.95
    assert fixed.mean(axis=(0, 1)) == pytest.approx(carried.mean(axis=(0, 1)), rel=0.12)
    assert seen["cam"].rgb()[0, 0, 2] > 200 > 160 > seen["cam"].rgb()[0, 0, 0]
