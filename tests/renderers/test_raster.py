import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from renderers.benches import TABLE, bench, camera, lit_from, pictures, pixel_of, rgb, rollout_of, styled, thing
from rigfarm.model import Box, EpisodeModel, Image, Mesh, Sphere, Surface
from rigfarm.optics import Finish, bake_top, to_yuv
from rigfarm.optics.patterns import draw_pattern
from rigfarm_renderers.raster import Raster
from rigfarm_renderers.raster.inputs import WHITE

RED = {"color": (0.9, 0.0, 0.0), "roughness": 0.95}
CUBE = Box(size=(0.06, 0.06, 0.06))


def redness(image):
    return image[..., 0] - image[..., 1]


def test_the_plugin_is_registered_without_heavy_imports():
    code = "import sys; from rigfarm.registry import Registry; Registry().renderers['raster']; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "rigfarm_renderers.raster" in loaded
    assert not {"numba", "cv2"} & set(loaded)


def test_a_sphere_has_the_depth_and_outline_that_geometry_gives(piper_dual):
    rollout = bench(piper_dual, thing("ball", Sphere(radius=0.1), (0, 0, 0.1)))
    picture = pictures(rollout)["cam"]
    ball = picture.mask() == rollout.link_index["ball"]
    assert ball.sum() == pytest.approx(np.pi * (160 * np.tan(np.arcsin(0.1 / 0.5))) ** 2, rel=0.03)
    assert picture.depth().min() == pytest.approx(0.4, abs=0.001)
    assert (picture.mask()[~ball] == rollout.link_index["table"]).all()
    assert picture.depth()[~ball] == pytest.approx(0.6, abs=0.001)


def test_a_sphere_is_shaded_by_lamberts_law_and_not_in_facets(piper_dual):
    rollout = bench(piper_dual, thing("ball", Sphere(radius=0.1), (0, 0, 0.2), color=(1, 1, 1), roughness=0.98))
    appearance = lit_from(styled(rollout), (0, 0, 1))
    appearance = appearance.but(lighting=appearance.lighting.but(ambient=0))
    image, cam = rgb(rollout, appearance), appearance.cameras["cam"]
    for angle in np.radians(np.arange(0, 45, 3)):
        seen = image[pixel_of(cam, (0.1 * np.sin(angle), 0, 0.2 + 0.1 * np.cos(angle)))][1]
        assert seen == pytest.approx(255 * (1.055 * (0.7 * WHITE * np.cos(angle)) ** (1 / 2.4) - 0.055), abs=6)


def test_edges_are_blended_by_the_area_that_is_covered(piper_dual):
    tile = Box(size=(0.1, 0.1, 0.002))
    edges = []
    for shift in np.arange(4) / 4:
        rollout = bench(piper_dual, thing("tile", tile, (shift * 0.4 / 160, 0, 0.199), **RED))
        row = redness(rgb(rollout))[60]
        edges.append(((row[80:110] - row[112]) / (row[80] - row[112])).sum())
    assert np.diff(edges) == pytest.approx(0.25, abs=0.1)


def test_a_texture_lies_with_its_origin_at_the_top_left(piper_dual):
    colors = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]])
    corners = np.array([(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)]) * 0.15
    card = Surface(mesh=Mesh(corners, [(0, 1, 2), (0, 2, 3)], uv=[(0, 0), (0, 1), (1, 1), (1, 0)]))
    texture = Image(colors.repeat(21, axis=0).repeat(37, axis=1))
    image = rgb(bench(piper_dual, thing("card", card, (0, 0, 0.01), color=(1, 1, 1), texture=texture)))
    assert ((image[np.ix_((40, 80), (60, 100))] > 150) == (colors > 0)).all()


def test_a_fine_texture_is_averaged_from_far_away(piper_dual):
    corners = np.array([(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)]) * 0.1
    card = Surface(mesh=Mesh(corners, [(0, 1, 2), (0, 2, 3)], uv=[(0, 0), (0, 1), (1, 1), (1, 0)]))
    checks = Image((np.indices((512, 512)).sum(axis=0) % 2 * 255)[..., None].repeat(3, axis=2))
    assert rgb(bench(piper_dual, thing("card", card, (0, 0, 0.01), texture=checks)))[45:75, 65:95, 1].std() < 2


@settings(max_examples=8)
@given(azimuth=st.floats(0, 6.28), yaw=st.floats(-3, 3), height=st.floats(-0.3, 0.8))
def test_a_shadow_falls_where_the_light_sends_it(piper_dual, azimuth, yaw, height):
    table, cam = (
        TABLE.but(yaw=yaw, height=height, centre=(0.05, 0.02)),
        camera((0, -0.001, height + 0.6), (0, 0, height)),
    )
    rollout = bench(piper_dual, thing("cube", CUBE, (0, 0, height + 0.15)), table=table, cam=cam)
    way = np.array([np.cos(azimuth), np.sin(azimuth), 1])
    appearance = lit_from(styled(rollout), way)
    left = rgb(rollout, appearance)[..., 1] / rgb(bench(piper_dual, table=table, cam=cam), appearance)[..., 1]
    assert left[pixel_of(cam, (*(-0.15 * way[:2]), height))] < 0.8
    assert left[pixel_of(cam, (*(0.15 * way[:2]), height))] > 0.98


def test_a_shadow_softens_with_height(piper_dual):
    def steepest(height):
        rollout = bench(piper_dual, thing("tile", Box(size=(0.1, 0.1, 0.002)), (height, 0, height)))
        row = rgb(rollout, lit_from(styled(rollout), (1, 0, 1)))[60, 45:75, 1]
        return np.abs(np.diff(row)).max()

    assert steepest(0.03) > 2.5 * steepest(0.3) > 0


def test_the_table_darkens_round_what_stands_on_it(piper_dual):
    def beside(height):
        rollout = bench(piper_dual, thing("cube", Box(size=(0.06, 0.06, 0.01)), (0, 0, height)))
        appearance = lit_from(styled(rollout), (1, 0, 1))
        return rgb(rollout, appearance)[pixel_of(camera(), (0.036, 0, 0))][1]

    assert beside(0.005) < beside(-0.5) - 4


def test_one_thing_shadows_another(piper_dual):
    slab, roof = thing("slab", Box(size=(0.3, 0.3, 0.02)), (0, 0, 0.05)), thing("roof", CUBE, (0.14, 0, 0.2))
    appearance = lit_from(styled(bench(piper_dual)), (1, 0, 1))
    open_air, covered = (rgb(bench(piper_dual, *things), appearance) for things in ([slab], [slab, roof]))
    assert covered[60, 80, 1] < 0.8 * open_air[60, 80, 1]
    assert np.ptp(open_air[35:85, 55:105, 1]) < 8


@settings(max_examples=6)
@given(eye=st.tuples(st.floats(0.3, 1), st.floats(-1, 1), st.floats(-0.3, 1)), seed=st.integers(0, 99))
def test_a_carried_camera_sees_what_a_fixed_one_does(piper_dual, eye, seed):
    cams = {"cam": camera(eye, focal=90), "carried": camera(eye, focal=90, parent="holder")}
    rollout = bench(piper_dual, thing("cube", CUBE, (0, 0, 0.03), **RED), **cams)
    fixed, carried = (
        each.rgb().astype(int)
        for each in pictures(rollout, styled(rollout, "random", seed=seed).but(cameras=cams)).values()
    )
    # A still layer has more samples, so single pixels on edges differ.
    assert np.abs(cv2.blur((fixed - carried).astype(float), (5, 5))).mean() < 1
    assert (fixed.sum(axis=2) > 0).all()


def test_the_table_hides_what_is_under_it(piper_dual):
    assert (rgb(bench(piper_dual, thing("cube", CUBE, (0, 0, -0.2), **RED))) == rgb(bench(piper_dual))).all()


@pytest.mark.parametrize("distortion", [(), (-0.3, 0.1, 0.002, -0.003, 0), (0.2, 0, 0, 0)])
@pytest.mark.parametrize("size", [(160, 120), (158, 122)])
def test_colour_and_mask_land_where_opencv_projects(piper_dual, distortion, size):
    cam, point = camera(width=size[0], height=size[1], distortion=distortion), np.array([0.22, 0.15, 0.05])
    rollout = bench(piper_dual, thing("ball", Sphere(radius=0.015), point, **RED), cam=cam)
    picture, pose = pictures(rollout)["cam"], np.linalg.inv(cam.parent_from_camera)
    expected = cv2.projectPoints(
        point[None], pose[:3, :3], pose[:3, 3], np.array(cam.K), np.array(distortion or [0.0] * 4)
    )
    # A mask cannot be interpolated, so bending it rounds its edges to whole pixels a second time.
    colour, mask = picture.rgb()[..., 1] < 80, picture.mask() == rollout.link_index["ball"]
    for seen, tolerance in ((colour, 0.4), (mask, 0.8 if distortion else 0.4)):
        assert seen.shape == size[::-1]
        assert np.argwhere(seen).mean(axis=0)[::-1] == pytest.approx(expected[0].ravel(), abs=tolerance)
    assert (picture.yuv() == to_yuv(np.ascontiguousarray(picture.rgb()))).all()


def test_a_picture_depends_on_its_own_step_alone(piper_dual):
    rig = piper_dual.but(cameras={name: each.resized(160, 120) for name, each in piper_dual.cameras.items()})
    model = EpisodeModel(rig=rig, objects=(thing("cube", CUBE, (0.3, 0, 0.03)),), instruction="")
    home, moved = rig.home(), {joint: q + 0.2 for joint, q in rig.home().items()}
    rollout = rollout_of(model, home, moved, home)
    steps = [
        np.hstack([each.rgb() for each in step.values()])
        for step in Raster().render(rollout, styled(rollout, "random"))
    ]
    assert len(steps) == 3
    assert (steps[0] == steps[2]).all()
    assert (steps[0] != steps[1]).mean() > 0.3


@pytest.mark.parametrize("look", ["plain", "random"])
def test_what_is_kept_from_the_last_picture_is_what_would_be_drawn_afresh(piper_dual, look):
    rig = piper_dual.but(cameras={name: each.resized(320, 240) for name, each in piper_dual.cameras.items()})
    model = EpisodeModel(rig=rig, objects=(thing("cube", CUBE, (0.3, 0, 0.03)),), instruction="")
    rng, joints = np.random.default_rng(0), [rig.home()]
    for arm in (*rig.arms, *rig.arms):
        for joint in arm.joints[:2]:
            joints.append(joints[-1] | {joint: joints[-1][joint] + rng.uniform(-0.4, 0.4)})
    # Both rollouts hold the same poses, so their shadow maps cover the same ground.
    forwards, backwards = rollout_of(model, *joints), rollout_of(model, *joints[::-1])
    *_, last = Raster().render(forwards, styled(forwards, look))
    for name, fresh in pictures(backwards, styled(backwards, look)).items():
        assert np.abs(last[name].rgb().astype(int) - fresh.rgb()).max() <= 2


def test_smooth_tiles_of_a_close_up_match_full_shading(piper_dual):
    ball, place = (
        thing("ball", Sphere(radius=0.1), (0, 0, 0.2), roughness=0.3),
        ((0, -0.2, 0.3), (0, 0, 0.2), 320, 240, 300),
    )
    rollout = bench(piper_dual, ball, fixed=camera(*place), carried=camera(*place, parent="holder"))
    seen = pictures(rollout)
    inside = cv2.erode(np.uint8(seen["fixed"].depth() < 0.25), np.ones((5, 5))) > 0
    difference = np.abs(seen["fixed"].rgb().astype(int) - seen["carried"].rgb())[inside]
    assert 0 < difference.mean() < 0.4 and difference.max() <= 6


def test_warm_lamps_make_a_grey_table_warm(piper_dual):
    rollout = bench(piper_dual)
    grey = styled(rollout).but(table=Finish(color=(0.6, 0.6, 0.6)))
    warm, neutral = (rgb(rollout, grey.but(lighting=grey.lighting.but(kelvin=k)))[60, 80] for k in (4000, 6500))
    assert warm[0] > warm[1] > warm[2] + 10
    assert np.ptp(neutral) <= 1


@pytest.mark.parametrize("name", ["wood", "cloth", "stone", "laminate", "marble", "concrete", "brushed"])
def test_patterns_repeat_without_a_seam(name):
    pattern = draw_pattern(name, 3, 512).astype(float)
    steps = np.abs(pattern - np.roll(pattern, 1, axis=1)).mean(axis=0)
    assert 0 < steps[0] <= 1.1 * steps[1:].max()
    assert (draw_pattern(name, 4, 512) != pattern).mean() > 0.5


@pytest.mark.parametrize("parent", ["world", "holder"])
def test_a_red_checked_tablecloth_under_blue_light(piper_dual, parent):
    rollout = bench(piper_dual, thing("cube", CUBE, (0.2, 0, 0.03), color=(0.9,) * 3), cam=camera(parent=parent))
    image, on_cloth = rgb(rollout, styled(rollout, "plain+red checked tablecloth, blue light")), np.s_[4:116, :112]
    red = redness(image[on_cloth]) > 30
    assert 0.6 < red.mean() < 0.85
    # A check repeats after 60 mm, which is 16 pixels, both ways.
    for axis in range(2):
        assert np.abs(np.fft.rfft(red.mean(axis=axis)))[1:].argmax() + 1 == 112 // 16
    for lit in (np.median(image[on_cloth][~red], axis=0), image[pixel_of(camera(), (0.2, 0, 0.06))]):
        assert lit[2] > 1.3 * max(lit[:2])


@pytest.mark.parametrize("pattern", ["wood", "marble"])
def test_the_baked_top_is_what_raster_draws(piper_dual, pattern):
    rollout = bench(piper_dual, cam=camera((0, -0.001, 1.0), width=200, height=200, focal=200))
    finish = Finish(pattern=pattern, color=(0.9, 0.9, 0.9), accent=(0.1, 0.1, 0.1), angle=0.4, period=0.7)
    appearance = styled(rollout).but(table=finish)
    baked = cv2.resize(bake_top(TABLE, appearance).pixels, (200, 200), interpolation=cv2.INTER_AREA)
    inner = np.s_[50:150, 50:150, 1]
    assert np.corrcoef(rgb(rollout, appearance)[inner].ravel(), baked[inner].ravel())[0, 1] > 0.9
