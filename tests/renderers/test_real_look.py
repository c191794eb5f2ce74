import numpy as np
import pytest

from renderers.benches import TABLE, bench, camera, lit_from, pictures, pixel_of, rgb, styled, thing
from rigfarm.model import Box, ColorResponse, Image, Provenance, Scene, SceneCamera, SceneTable, Sphere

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
    picture = pictures(rollout, styled(rollout, look, scene_of(cam, table)))["cam"]
    kept = (picture.rgb() == PLATE).all(axis=2)
    assert kept[picture.mask() >= 0].mean() < 0.01
    assert kept[:30].all()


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
