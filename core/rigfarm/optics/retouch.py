"""Brings the finished picture of a camera without a plate nearer to that camera's real ones."""

from collections.abc import Callable

import numpy as np

from rigfarm.model import Array, Camera, Floats, Rollout, invert, matrices
from rigfarm.model.scene_hand import Patch
from rigfarm.optics.appearance import Appearance, Grade
from rigfarm.optics.srgb import relit

STEADY = 2.0
"""Squared pixels: the weight with which a patch keeps its size, which decides for one that is seen edge on."""


class _Sticker:
    """One link's part of a photograph, which follows that link in the picture."""

    def __init__(self, patch: Patch, photograph: Array, appearance: Appearance, camera: Camera) -> None:
        self._photograph, self._camera, self._points = photograph, camera, np.array(patch.points)
        color = (255 * np.clip([[patch.color]], 0, 1)).round().astype(np.uint8)
        self._color = relit(color, appearance.relight)[0, 0].tolist()

    def lay(self, pixels: Array, where: Array, camera_from_link: Floats) -> None:
        """On H x W x 4 pixels, where a mask of bytes is set."""
        import cv2

        left, top, width, height = cv2.boundingRect(where)
        if width:
            box, flags = np.s_[top : top + height, left : left + width], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            warp = self._photograph_from(self._places(camera_from_link) - (left, top))
            laid = cv2.warpAffine(self._photograph, warp, (width, height), flags=flags, borderValue=self._color)
            cv2.copyTo(laid, where[box], pixels[box])

    def _places(self, camera_from_link: Floats) -> Floats:
        import cv2

        points = self._points[:, :3] @ camera_from_link[:3, :3].T + camera_from_link[:3, 3]
        points[:, 2] = np.maximum(points[:, 2], 0.005)
        K, none = np.array(self._camera.K), np.zeros(3)
        if any(self._camera.distortion):
            return np.asarray(cv2.projectPoints(points, none, none, K, np.array(self._camera.distortion))[0][:, 0])
        return (points / points[:, 2:] @ K.T)[:, :2]

    def _photograph_from(self, places: Floats) -> Floats:
        """The 2 x 3 matrix that takes the points' places nearest to those in the photograph."""
        targets, scale = self._points[:, 3:], self._photograph.shape[1] / self._camera.width
        start, end, steady = places.mean(axis=0), targets.mean(axis=0), STEADY * np.eye(2)
        spread = places - start
        turn = np.linalg.solve(spread.T @ spread + steady, spread.T @ (targets - end) + scale * steady).T
        return np.column_stack([turn, end - turn @ start])


class Retouch:
    """Lays the real gripper's photograph on the drawn one, within its outline, and blurs as the real lens does."""

    def __init__(self, rollout: Rollout, appearance: Appearance, name: str) -> None:
        import cv2

        self._rollout, self._camera = rollout, appearance.cameras[name]
        self._softness = appearance.grades.get(name, Grade()).softness
        self._stickers = {
            rollout.link_index[patch.link]: _Sticker(patch, photograph, appearance, self._camera)
            for photo in (() if self._camera.fixed else appearance.hands.get(name, ()))
            for photograph in [cv2.cvtColor(relit(photo.image.pixels, appearance.relight), cv2.COLOR_RGB2RGBA)]
            for patch in photo.patches
            if patch.link in rollout.link_index
        }

    def apply(self, pixels: Array, step: int, mask: Callable[[], Array]) -> Array:
        """From sRGB bytes (H x W x 3, or 4) that the lens has bent, which stay as they are. `mask` is the picture's."""
        import cv2

        if self._stickers and pixels.shape[2] == 4:
            pixels = self._with_hand(pixels.copy(), step, mask())
        elif self._stickers:
            pixels = self._with_hand(cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA), step, mask())
            pixels = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
        side = 2 * round(2 * self._softness) + 1
        return cv2.GaussianBlur(pixels, (side, side), self._softness) if side > 1 else pixels

    def _with_hand(self, pixels: Array, step: int, mask: Array) -> Array:
        import cv2

        world_from = matrices(self._rollout.trace.link_poses[step])
        carrier = world_from[self._rollout.link_index[self._camera.parent]]
        camera_from = invert(carrier @ self._camera.parent_from_camera) @ world_from
        # Pixels on the gripper's outline are partly what is behind it, and stay as they were drawn.
        hand = (mask >= min(self._stickers)) & (mask <= max(self._stickers))
        inner = cv2.erode(hand.view(np.uint8), np.ones((3, 3), np.uint8))
        for link, sticker in self._stickers.items():
            sticker.lay(pixels, (mask == link).view(np.uint8) & inner, camera_from[link])
        return pixels
