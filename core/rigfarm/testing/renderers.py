"""What every renderer must do."""

from collections.abc import Callable
from unittest import SkipTest

import numpy as np

from rigfarm.errors import RigfarmError
from rigfarm.model import CONTACT, Array, Camera, Link, Rollout, Trace, Vec3, apply, invert, look_at
from rigfarm.optics import Appearance, Picture, draw_appearance, parse_look, to_yuv
from rigfarm.protocols import Renderer
from rigfarm.testing.bench import SIDE, bench, cube, loose
from rigfarm.testing.expecting import expect, expect_near

_PATH = np.array([(-0.08, 0.03, SIDE / 2), (0.0, -0.04, 0.06), (0.09, 0.0, SIDE / 2)])
"""Where a red cube is at each step."""
_STRIDE = 0.03
"""Metres along x that the link `carrier` moves in a step."""


class RendererSuite:
    """Set `renderer`. The test of depth and masks is skipped where a picture says that it has none."""

    renderer: Renderer

    def _clip(self, take: Callable[[Picture], Array], steps: slice = slice(None)) -> list[dict[str, Array]]:
        clip = self.renderer.render(*_episode(steps))
        return [{name: np.array(take(picture)) for name, picture in pictures.items()} for pictures in clip]

    def test_it_is_a_renderer(self) -> None:
        expect(isinstance(self.renderer, Renderer), "it needs `name` and `render`")

    def test_each_delivered_step_has_a_picture_from_each_camera(self) -> None:
        clip = self._clip(lambda picture: picture.rgb())
        expect(len(clip) == len(_PATH), f"{len(clip)} frames for {len(_PATH)} steps. The hold is not drawn")
        wanted = {name: ((each.height, each.width, 3), "uint8") for name, each in _episode()[1].cameras.items()}
        for pictures in clip:
            found = {name: (pixels.shape, str(pixels.dtype)) for name, pixels in pictures.items()}
            expect(found == wanted, f"the pictures are {found}, not {wanted}")

    def test_things_are_where_the_appearances_cameras_see_them(self) -> None:
        for step, pictures in enumerate(self._clip(lambda picture: picture.rgb())[: len(_PATH)]):
            for name, pixels in pictures.items():
                _expect_cube(_red(pixels), name, step)

    def test_one_step_can_be_drawn_alone(self) -> None:
        """Environments draw so."""
        for name, pixels in self._clip(lambda picture: picture.rgb(), slice(2, None))[0].items():
            _expect_cube(_red(pixels), name, 2)

    def test_a_clip_repeats_exactly(self) -> None:
        first, second = (self._clip(lambda picture: picture.rgb()) for _ in range(2))
        same = all(np.array_equal(a[name], b[name]) for a, b in zip(first, second, strict=True) for name in a)
        expect(same, "two clips of one rollout and one appearance differ")

    def test_yuv_is_the_same_picture(self) -> None:
        for picture in next(iter(self.renderer.render(*_episode()))).values():
            gap = np.abs(picture.yuv().astype(int) - to_yuv(picture.rgb())).mean()
            expect_near(gap, 0, 1, "the mean gap between yuv() and to_yuv(rgb())")

    def test_depth_and_masks_show_the_model(self) -> None:
        try:
            masks, depths = self._clip(lambda picture: picture.mask()), self._clip(lambda picture: picture.depth())
        except RigfarmError as error:
            raise SkipTest(str(error)) from error
        for name, mask in masks[1].items():
            seen = mask == _episode()[0].link_index["cube"]
            _expect_cube(seen, name, 1)
            expect_near(np.median(depths[1][name][seen]), _cube_in(name, 1)[2] - SIDE / 2, SIDE / 2, f"{name}'s depth")


def _camera(eye: Vec3, width: int, height: int, parent: str = "world") -> Camera:
    K = ((170, 0, width / 2 + 6), (0, 150, height / 2 - 5), (0, 0, 1))
    return Camera(width=width, height=height, K=K, parent=parent, parent_from_camera=look_at(eye, (0, 0, 0)).tolist())


_CAMERAS = {"fixed": _camera((0.1, -0.25, 0.45), 160, 120), "carried": _camera((0, 0.1, 0.5), 128, 96, "carrier")}


def _episode(steps: slice = slice(None)) -> tuple[Rollout, Appearance]:
    """The rig's own cameras are elsewhere than the appearance's, as they are when a look moves them."""
    nominal = {name: _camera((0.3, 0.3, 0.3), each.width, each.height, each.parent) for name, each in _CAMERAS.items()}
    model = bench(Link(name="carrier", parent="base"), loose(cube("cube", (0, 0, 0))), cameras=nominal)
    poses = np.array([[(*link.pose.xyz, *link.pose.wxyz) for link in model.links]] * len(_PATH), np.float32)
    poses[:, 1, 0], poses[:, -1, :3] = _STRIDE * np.arange(len(_PATH)), _PATH
    poses = poses[steps]
    held, rows = np.concatenate([poses, poses[-1:]]), np.zeros((len(poses) + 1, 0), np.float32)
    trace = Trace(qpos=rows, qvel=rows, effort=rows, link_poses=held, contacts=np.zeros(0, CONTACT))
    appearance = draw_appearance(parse_look("plain", None), model, None, 0).but(cameras=_CAMERAS)
    return Rollout(model=model, state=rows[1:], action=rows[1:], trace=trace), appearance


def _red(pixels: Array) -> Array:
    return pixels[..., 0] > 1.6 * pixels[..., 1:].max(axis=-1).astype(float) + 10


def _cube_in(name: str, step: int) -> Array:
    camera = _CAMERAS[name]
    centre = _PATH[step] - (0 if camera.fixed else (_STRIDE * step, 0, 0))
    return apply(invert(np.array(camera.parent_from_camera)), centre)


def _expect_cube(seen: Array, name: str, step: int) -> None:
    expect(seen.any(), f"{name} shows no red cube at step {step}")
    x, y, z = _CAMERAS[name].K @ _cube_in(name, step)
    expect_near(np.argwhere(seen).mean(axis=0), (y / z, x / z), 1, f"the cube's row and column in {name}, step {step}")
