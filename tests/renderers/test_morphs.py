"""What changes with state, as `raster` draws it from rollouts that are written by hand."""

from dataclasses import fields, replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from renderers.benches import bench, camera, lit_from, pixel_of, styled, thing
from rigfarm.envs.cameras import Cameras
from rigfarm.model import (
    CONTACT,
    Box,
    Collider,
    Display,
    Frame,
    Hose,
    Image,
    Material,
    Observation,
    Pose,
    Sphere,
    Trace,
    triangulate,
)
from rigfarm.model.objects.breads import Roll
from rigfarm.model.objects.textiles import Towel
from rigfarm.optics import Shapes, morphs_of, rigid_links
from rigfarm_renderers.raster import Raster

TOWEL = Towel().build("towel")
FLAT = TOWEL.cloth.mesh.vertices
RED, BLUE = (255, 0, 0), (0, 0, 255)


def lasting(still, steps, **trace):
    """The one step of a rollout, many times, with some of the trace's arrays replaced."""
    arrays = {each.name: np.repeat(getattr(still.trace, each.name), steps, axis=0) for each in fields(Trace)}
    rows = np.zeros((steps, 0), np.float32)
    return replace(still, state=rows, action=rows, trace=Trace(**arrays | trace))


def film(rollout, appearance=None):
    """Colour, depth and mask at each step."""
    views = (step["cam"] for step in Raster().render(rollout, appearance or styled(rollout)))
    return [(view.rgb().astype(int), view.depth(), view.mask()) for view in views]


def contacts(*rows):
    return np.array(list(rows), CONTACT)


def test_an_episode_of_rigid_things_has_no_morphs(piper_dual):
    rollout = bench(piper_dual, thing("ball", Sphere(radius=0.1), (0, 0, 0.1)))
    assert morphs_of(rollout) == []
    assert rigid_links(rollout.model) == list(rollout.model.links)


def test_cloth_is_where_its_vertices_are_in_colour_depth_masks_and_shadow(piper_dual):
    cam = camera()
    still = bench(piper_dual, TOWEL, cam=cam)
    raised = FLAT * (0.5, 0.5, 1) + (0, 0, 0.1)
    rollout = lasting(still, 3, cloth=np.array([FLAT, raised, FLAT]))
    flat, lifted, again = film(rollout, lit_from(styled(rollout), (-1.5, 0, 1), softness=0.02))
    for (rgb, depth, mask), side, distance in ((flat, 0.28, 0.5965), (lifted, 0.14, 0.4965)):
        seen = mask == rollout.link_index["towel"]
        assert seen.sum() == pytest.approx((160 * side / distance) ** 2, rel=0.07)
        assert depth[60, 80] == pytest.approx(distance, abs=0.0005)
        assert rgb[60, 80, 2] > rgb[60, 80, 0] + 40
    shadow, open_table = (pixel_of(cam, (x, 0, 0)) for x in (0.18, -0.18))
    assert lifted[0][shadow].sum() < 0.85 * flat[0][shadow].sum()
    assert lifted[0][open_table].sum() == pytest.approx(flat[0][open_table].sum(), rel=0.03)
    assert np.array_equal(again[0], flat[0])


def test_cloth_looks_the_same_from_behind(piper_dual):
    rollout = lasting(bench(piper_dual, TOWEL), 2, cloth=np.array([FLAT, FLAT * (-1, 1, 1)]))
    front, back = (rgb[30:90, 50:110].mean(axis=(0, 1)) for rgb, _, _ in film(rollout))
    assert back == pytest.approx(front, abs=2)


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.floats(-0.02, 0.02), st.floats(-0.02, 0.02), st.floats(0, 0.15))
def test_a_layer_never_shows_through_one_that_lies_on_it(piper_dual, dx, dy, slope):
    """Two sheets over one ridge, with their rows out of step, and pressed together by a tenth."""

    def dyed(name, color):
        material = Material(color=(1, 1, 1), roughness=1.0, texture=Image(np.full((2, 2, 3), color)))
        item = Towel().build(name)
        return item.but(cloth=item.cloth.but(material=material))

    upper = FLAT + np.array([0, dy, 0.0036])
    lower = FLAT * (1, 0.8, 1) + (0, dx, 0)
    for layer in (upper, lower):
        layer[:, 2] += 0.03 * np.exp(-((layer[:, 0] / 0.05) ** 2)) + slope * (layer[:, 1] + 0.17)
    still = bench(piper_dual, dyed("lower", RED), dyed("upper", BLUE), cam=camera(focal=500))
    [(rgb, _, mask)] = film(lasting(still, 1, cloth=np.concatenate([lower, upper])[None]))
    assert (mask == still.link_index["upper"]).mean() > 0.95
    assert not (mask == still.link_index["lower"])[15:-15].any()
    assert (rgb[15:-15, :, 2] > rgb[15:-15, :, 0]).all()


def scale_under(rig, grams):
    """A finger presses for long enough, and then with these weights. The camera reads the display from above."""
    face = Frame(link="scale", pose=Pose(xyz=(0, 0, 0.0104)))
    scale = thing("scale", Box(size=(0.2, 0.1, 0.02)), (0, 0, 0.01), color=(0.1, 0.1, 0.1))
    scale = scale.but(display=Display(face=face, size=(0.16, 0.07), unit="g", weighs="scale"))
    still = bench(rig, scale, cam=camera(eye=(0, -0.001, 0.18)))
    pair = 0, still.link_index["scale"]
    rows = [(step, pair, (0, 0, 0), (0, 0, -1), 0, each * 0.00981) for step, each in enumerate(grams)]
    return lasting(still, len(grams), contacts=contacts(*rows))


def test_a_display_is_lit_at_exactly_the_steps_of_its_signal_even_in_the_dark(piper_dual):
    rollout = scale_under(piper_dual, [0, *[150] * 10, 0, 0])
    look = styled(rollout)
    unlit = look.lighting.key.but(strength=0)
    frames = film(rollout, look.but(lighting=look.lighting.but(key=unlit, fill=unlit, ambient=0.01)))
    lit = [rgb[60, 10, 2] > 200 for rgb, _, _ in frames]
    assert lit == list(rollout.signals["scale"] > 0)
    assert any(lit)
    assert np.array_equal(frames[0][0], frames[-1][0])
    assert all((mask[40:80, 10:150] == rollout.link_index["scale"]).all() for _, _, mask in frames)


def test_each_digit_lights_the_segments_of_the_standard_code(piper_dual):
    rollout = scale_under(piper_dual, [0] * 10)
    rollout.signals["scale"][:] = 8880 + np.arange(10)
    inks = [(rgb[30:90, 3:157, 2] < 128).astype(np.uint8) for rgb, _, _ in film(rollout)]
    # What differs between readings is the last digit.
    left, top, width, height = cv2.boundingRect(np.ptp(inks, axis=0))
    middles = [(0.55, 0.05), (0.9, 0.28), (0.83, 0.72), (0.45, 0.94), (0.14, 0.72), (0.2, 0.28), (0.5, 0.5)]
    codes = [
        sum(int(ink[top + int(y * height), left + int(x * width)]) << bit for bit, (x, y) in enumerate(middles))
        for ink in inks
    ]
    assert codes == [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F]


def test_an_environment_shows_the_display_that_the_episode_does(piper_dual):
    rollout = scale_under(piper_dual, [0, *[150] * 10])
    look, trace = styled(rollout), rollout.trace
    seen = [
        Observation(
            **{name: getattr(trace, name)[step] for name in ("qpos", "qvel", "effort", "link_poses")},
            contacts=trace.contacts[step : step + 1],
        )
        for step in range(rollout.steps)
    ]
    assert rollout.signals["scale"][-1] == 150
    for step, (rgb, _, _) in enumerate(film(rollout, look)):
        assert np.array_equal(Cameras(Raster(), rollout.model, look).draw(seen[step], seen[:step])["cam"], rgb)


def sponge(name, xyz):
    item = thing(name, Box(size=(0.08, 0.08, 0.04)), xyz)
    collider = Collider(geometry=Box(size=(0.08, 0.08, 0.04)), softness=0.5)
    return item.but(links=(item.links[0].but(colliders=(collider,)),))


@pytest.mark.parametrize("pressed_by_earlier_link", [True, False])
def test_a_dent_is_as_deep_as_recorded_at_its_step_and_in_its_object_alone(piper_dual, pressed_by_earlier_link):
    cam = camera(eye=(0, -0.0001, 0.3))
    turned = sponge("soft", (0, 0, 0)).at(Pose.at((-0.05, 0, 0.02), (np.pi, 0, np.pi / 2)))
    still = bench(
        piper_dual, turned, thing("finger", Sphere(radius=0.01), (0, 0.4, 0)), sponge("twin", (0.05, 0, 0.02)), cam=cam
    )
    soft, point = still.link_index["soft"], (-0.04, 0.01, 0.038)
    pair, normal = ((0, soft), (0, 0, -1)) if pressed_by_earlier_link else ((soft, soft + 1), (0, 0, 1))
    before, pressed, after = film(lasting(still, 3, contacts=contacts((1, pair, point, normal, 0.004, 5))))
    sunk = pressed[1] - before[1]
    assert sunk[pixel_of(cam, point)] == pytest.approx(0.004, abs=1e-5)
    assert sunk[:, :80].max() == pytest.approx(0.004, abs=1e-5)
    assert np.abs(sunk[pixel_of(cam, (-0.07, -0.02, 0.04))]) < 1e-6
    assert np.abs(sunk[:, 80:]).max() < 1e-6
    assert np.abs(pressed[0] - before[0]).max() > 10
    assert np.array_equal(after[0], before[0])


def test_a_dent_in_a_crust_has_the_normals_of_its_triangles_and_spares_the_far_side(piper_dual):
    roll = Roll().build("roll")
    still = bench(piper_dual, roll)
    row = 0, (0, still.link_index["roll"]), (0, 0.027, 0.018), (0, -1, 0), 0.004, 5
    [morph] = morphs_of(lasting(still, 1, contacts=contacts(row)))
    whole, dented = triangulate(roll.links[0].visuals[0].geometry), morph.at(0)
    moved = np.linalg.norm(dented.vertices - whole.vertices, axis=1)
    assert moved.max() == pytest.approx(0.004, abs=1e-6)
    assert not moved[whole.vertices[:, 1] < 0].any()
    faces = dented.faces[moved[dented.faces].min(axis=1) > 0]
    a, b, c = dented.vertices[faces].transpose(1, 0, 2)
    true = np.cross(b - a, c - a)
    cosines = (true * dented.normals[faces].mean(axis=1)).sum(axis=1) / np.linalg.norm(true, axis=1)
    assert cosines.mean() > 0.99


def test_a_hose_hangs_unbroken_from_its_dock_to_its_object_once_that_has_left(piper_dual):
    down, cam = Pose.at((-0.1, 0, 0.3), (np.pi, 0, 0)), camera(eye=(0, -0.45, 0.22), target=(0, 0, 0.22))
    tap = thing("tap", Sphere(radius=0.012), (0, 0, 0)).at(down).but(parts={"dock": Frame(link="tap")})
    head = thing("head", Sphere(radius=0.012), (0, 0, 0)).at(down)
    still = bench(piper_dual, tap, head.but(hose=Hose(to="tap", radius=0.006, material=Material())), cam=cam)
    rollout, index = lasting(still, 2), still.link_index["head"]
    rollout.trace.link_poses[1, index, :3] = (0.1, 0, 0.2)
    assert not len(morphs_of(rollout)[0].at(0).faces)
    (docked, _, _), (pulled, depth, mask) = film(rollout)
    assert cv2.connectedComponents((mask >= index - 1).astype(np.uint8))[0] == 2
    rows = np.flatnonzero(mask[:, 80] == index)
    assert 4 <= len(rows) <= 6
    assert rows.mean() > pixel_of(cam, (0, 0, 0.24))[0]
    assert depth[rows, 80].min() == pytest.approx(0.444, abs=0.001)
    assert np.abs(pulled - docked)[rows, 80].max() > 20


def test_a_morph_cannot_outgrow_its_room(piper_dual):
    rollout = scale_under(piper_dual, [0])
    light, figures = morphs_of(rollout)
    with pytest.raises(ValueError, match="at most the pattern's 2 faces"):
        Shapes(rollout.model.links, morphs=[light, figures]).reshape(light, figures.pattern)
