"""What `mujoco` and `cycles` must both draw. `raster`, which shares none of their drawing, is the reference."""

import cv2
import numpy as np
import pytest

from renderers.benches import TABLE, bench, camera, lit_from, pixel_of, styled, thing
from renderers.test_morphs import contacts, lasting, scale_under, sponge
from rigfarm.model import (
    Box,
    ColorResponse,
    Image,
    Link,
    Material,
    Provenance,
    Scene,
    SceneCamera,
    SceneTable,
    Sphere,
    Visual,
)
from rigfarm.model.objects.textiles import Towel
from rigfarm.model.scene_hand import HandPhoto, Patch
from rigfarm.optics import to_linear
from rigfarm_renderers.raster import Raster

PLATE = np.random.default_rng(0).integers(90, 220, (120, 160, 3), np.uint8)
CUBE = thing("cube", Box(size=(0.06, 0.06, 0.06)), (0, 0, 0.1), color=(0.9, 0, 0))
BARREL = (-0.2, 0.05, 0.002, -0.001, 0)


@pytest.fixture(params=["mujoco", "cycles"])
def engine(request, registry):
    renderer = registry.renderers[request.param]
    for need in renderer.needs():
        if not need.met:
            pytest.skip(need.detail)
    return renderer


def first(renderer, rollout, appearance):
    """Colour, depth and mask of the camera "cam"."""
    clip = renderer.render(rollout, appearance)
    picture = next(clip)["cam"]
    return picture.rgb().astype(int), picture.depth().copy(), picture.mask().copy()


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def scene_of(cam, plate=PLATE, **more):
    known = SceneTable(**dict(TABLE), provenance={"height": Provenance(label="measured")})
    return Scene(cameras={"cam": SceneCamera(**dict(cam), plate=Image(plate), **more)}, table=known)


@pytest.mark.slow
def test_a_distorted_off_centre_camera_sees_what_opencv_projects(engine, piper_dual):
    cam = camera((0.1, -0.3, 0.5), distortion=BARREL).but(K=((150, 0, 95), (0, 170, 48), (0, 0, 1)))
    ball = thing("ball", Sphere(radius=0.04), (-0.2, -0.1, 0.05), color=(0.9, 0, 0))
    rollout = bench(piper_dual, ball, cam=cam)
    appearance = styled(rollout)
    rgb, depth, mask = first(engine, rollout, appearance)
    _, true_depth, true_mask = first(Raster(), rollout, appearance)
    centre = (np.linalg.inv(cam.parent_from_camera) @ (-0.2, -0.1, 0.05, 1))[None, :3]
    pixel = cv2.projectPoints(centre, np.zeros(3), np.zeros(3), np.array(cam.K), np.array(BARREL))[0].ravel()
    seen = mask == rollout.link_index["ball"]
    assert np.argwhere(seen).mean(axis=0)[::-1] == pytest.approx(pixel, abs=0.6)
    assert iou(seen, rgb[..., 0] > 2 * rgb[..., 1]) > 0.85
    assert (mask == true_mask).mean() > 0.995
    both = (mask == true_mask) & (mask >= 0)
    assert np.quantile(np.abs(depth[both] - true_depth[both]), 0.98) < 0.001
    assert np.isinf(depth[mask < 0]).all() and (mask < 0).any()


def test_the_table_is_as_bright_as_the_light_says(engine, piper_dual):
    rollout = bench(piper_dual)
    appearance = styled(rollout)
    wanted = to_linear(appearance.table.color) * appearance.lighting.level
    found = to_linear(first(engine, rollout, appearance)[0][50:70, 70:90].mean(axis=(0, 1)) / 255)
    assert found == pytest.approx(wanted, rel=0.12)


def test_a_red_checked_tablecloth_in_blue_light(engine, piper_dual):
    white = thing("cube", Box(size=(0.06, 0.06, 0.06)), (0, 0, 0.03), color=(0.8, 0.8, 0.8))
    rollout = bench(piper_dual, white)
    appearance = styled(rollout, "red checked tablecloth, blue light")
    rgb, _, mask = first(engine, rollout, appearance)
    red, _, blue = np.median(rgb[mask == rollout.link_index["cube"]], axis=0)
    assert blue > 1.15 * red
    table = mask == rollout.link_index["table"]
    redness = (rgb[..., 0] - rgb[..., 1])[table]
    assert 0.1 < (redness > 40).mean() < 0.85
    reference = first(Raster(), rollout, appearance)[0]
    assert np.corrcoef(redness, (reference[..., 0] - reference[..., 1])[table])[0, 1] > 0.9


@pytest.mark.parametrize("distortion", [(), BARREL])
@pytest.mark.slow
def test_a_photograph_takes_shadows_and_is_otherwise_left_alone(engine, piper_dual, distortion):
    cam = camera(distortion=distortion)
    rollout = bench(piper_dual, CUBE, cam=cam)
    rgb, _, mask = first(engine, rollout, lit_from(styled(rollout, "real", scene_of(cam)), (1, 0, 1)))
    assert np.abs(rgb - PLATE)[:, 135:].mean() < 0.5
    assert rgb[60, 80, 0] > 150 > 60 > rgb[60, 80, 1]
    shadow = pixel_of(cam, (-0.1, 0, 0))
    assert (rgb[shadow] / PLATE[shadow] > 0.5).all() and (rgb[shadow] / PLATE[shadow] < 0.85).all()
    assert mask[60, 80] == rollout.link_index["cube"] and mask[shadow] == rollout.link_index["table"]


def test_a_wider_lamp_casts_a_paler_shadow(engine, piper_dual):
    cam = camera(width=40, height=30, focal=40)
    rollout = bench(piper_dual, CUBE, cam=cam)
    looks = (lit_from(styled(rollout), (1, 0, 1), softness) for softness in (0.03, 0.6))
    hard, soft = (first(engine, rollout, look)[0][pixel_of(cam, (-0.1, 0, 0))].mean() for look in looks)
    assert soft > hard + 20


def test_a_cameras_response_grades_the_model(engine, piper_dual):
    cam, response = camera(), ColorResponse(gain=(0.3, 0.6, 0.6), black=(0.02, 0.02, 0.02))
    rollout = bench(piper_dual, thing("ball", Sphere(radius=0.08), (0, 0, 0.08), color=(0.7, 0.7, 0.7)), cam=cam)
    rgb, _, mask = first(engine, rollout, styled(rollout, "real", scene_of(cam, response=response)))
    found = to_linear(rgb[mask == rollout.link_index["ball"]] / 255).mean(axis=0)
    assert found == pytest.approx(to_linear([0.7] * 3) * response.gain + response.black, rel=0.3)


def test_a_carried_camera_shows_the_photograph_of_a_link_within_its_outline(engine, piper_dual):
    rollout = bench(piper_dual, CUBE, cam=camera(width=32, height=24, focal=80, parent="holder"))
    points = [(x, y, 0.03, 16 + 170 * x, 12 - 170 * y) for x, y in ((0, 0), (0.03, 0), (0, 0.03))]
    patch = Patch(link="cube", color=(0, 0, 0), points=points)
    photo = HandPhoto(image=Image(np.full((24, 32, 3), (0, 200, 0), np.uint8)), patches=(patch,))
    rgb, _, mask = first(engine, rollout, styled(rollout).but(hands={"cam": (photo,)}))
    green = rgb[..., 1] > 2 * rgb[..., 0]
    assert green[12, 16] and (mask[green] == rollout.link_index["cube"]).all()


def test_a_camera_sees_out_of_its_housing(engine, piper_dual):
    rollout = bench(piper_dual, CUBE, thing("housing", Box(size=(0.05, 0.05, 0.05)), (0, 0, 0.6)))
    rgb, depth, mask = first(engine, rollout, lit_from(styled(rollout), (1, 0, 1)))
    assert rgb[60, 80, 0] > 120 and mask[60, 80] == rollout.link_index["cube"]
    assert depth[60, 80] == pytest.approx(0.47, abs=0.001)


def test_shapes_that_share_a_plane_do_not_blacken_each_other(engine, piper_dual):
    boxes = (Visual(geometry=Box(size=(x, y, 0.1)), material=Material()) for x, y in ((0.2, 0.1), (0.1, 0.2)))
    cross = CUBE.but(links=(Link(name="cube", visuals=tuple(boxes)),))
    rollout = bench(piper_dual, cross)
    rgb = first(engine, rollout, styled(rollout))[0]
    assert rgb[55:65, 75:85].mean() == pytest.approx(rgb[55:65, 98:104].mean(), rel=0.05)


@pytest.mark.slow
def test_two_clips_can_be_drawn_in_turn(engine, piper_dual):
    rollouts = [bench(piper_dual, *things, cam=camera(width=32, height=24, focal=64)) for things in ([CUBE], [])]
    clips = [engine.render(rollout, styled(rollout)) for rollout in rollouts]
    with_cube, bare = (next(clip)["cam"] for clip in clips)
    assert with_cube.mask()[12, 16] == rollouts[0].link_index["cube"]
    assert bare.mask()[12, 16] == rollouts[1].link_index["table"]


def test_cloth_follows_its_vertices(engine, piper_dual):
    towel = Towel().build("towel")
    flat = towel.cloth.mesh.vertices
    still = bench(piper_dual, towel, cam=camera(width=80, height=60, focal=80))
    rollout = lasting(still, 2, cloth=np.array([flat, flat * (0.5, 0.8, 1) + (0.05, 0, 0.1)]))
    for ours, theirs in zip(*(each.render(rollout, styled(rollout)) for each in (engine, Raster())), strict=True):
        seen, rgb = theirs["cam"].mask() == rollout.link_index["towel"], ours["cam"].rgb().astype(int)
        assert iou(ours["cam"].mask() == rollout.link_index["towel"], seen) > 0.97
        assert np.median(rgb[seen, 2] - rgb[seen, 0]) > 30 > np.median(rgb[~seen, 2] - rgb[~seen, 0])
        assert np.median(np.abs(ours["cam"].depth()[seen] - theirs["cam"].depth()[seen])) < 0.0005


def test_a_dent_is_as_deep_as_recorded_and_goes_with_its_contact(engine, piper_dual):
    cam, point = camera((0, -0.0001, 0.2), width=40, height=30, focal=80), (0.01, 0.005, 0.038)
    still = bench(piper_dual, sponge("soft", (0, 0, 0.02)), cam=cam)
    rollout = lasting(still, 3, contacts=contacts((1, (0, still.link_index["soft"]), point, (0, 0, -1), 0.004, 5)))
    steps = engine.render(rollout, styled(rollout))
    before, pressed, after = ((step["cam"].rgb().astype(int), step["cam"].depth().copy()) for step in steps)
    assert (pressed[1] - before[1])[pixel_of(cam, point)] == pytest.approx(0.004, abs=2e-4)
    assert np.abs(pressed[0] - before[0]).max() > 8
    assert np.array_equal(after[0], before[0])


def test_a_display_shines_in_the_dark_at_the_steps_of_its_signal(engine, piper_dual):
    rollout = scale_under(piper_dual, [0] * 4)
    rollout.signals["scale"][:] = 0, 1, 888, 0
    look = styled(rollout)
    unlit = look.lighting.key.but(strength=0)
    look = look.but(cameras={"cam": look.cameras["cam"].resized(80, 60)})
    look = look.but(lighting=look.lighting.but(key=unlit, fill=unlit, ambient=0.01))
    off, one, eights, off_again = ((step["cam"].rgb()[..., 2] > 180).sum() for step in engine.render(rollout, look))
    assert off == off_again == 0
    assert one > eights + 50 > 1000


def test_a_cameras_picture_depends_neither_on_other_cameras_nor_on_threads(engine, piper_dual, monkeypatch):
    """One has a plate and the other has none, so the table changes its part between each two pictures."""
    cam, other = (camera(eye, width=32, height=24, focal=40) for eye in ((0, -0.001, 0.6), (0, -0.9, 0.3)))
    rollout = lasting(bench(piper_dual, CUBE, cam=cam, other=other), 2)
    appearance = styled(rollout, "real", scene_of(cam))
    monkeypatch.setenv("RIGFARM_BLENDER_THREADS", "1")
    clip = engine.render(rollout, appearance)
    before = {name: picture.rgb().copy() for name, picture in next(clip).items()}
    monkeypatch.setenv("RIGFARM_BLENDER_THREADS", "2")
    assert all(np.array_equal(picture.rgb(), before[name]) for name, picture in next(clip).items())
    clip.close()
    alone = next(engine.render(rollout, appearance.but(cameras={"other": other})))["other"].rgb()
    assert np.array_equal(alone, before["other"])
    reference = next(Raster().render(rollout, appearance))["other"].rgb()
    assert np.abs(alone.astype(int) - reference).mean() < 12
