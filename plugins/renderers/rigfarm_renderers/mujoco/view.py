"""One camera of an episode: it draws a step, and then is that step's `Picture`."""

import cv2
import numpy as np

from rigfarm.model import Array, Floats
from rigfarm.optics import SOFTNESS, Lens, Retouch, backdrop, over_backdrop, to_srgb, to_yuv
from rigfarm_renderers.common.props import Prop
from rigfarm_renderers.mujoco.lamps import lamps_for, matte_lamps, seen_light, shadow_depth
from rigfarm_renderers.mujoco.stage import Stage

PENUMBRA = 0.03
"""The deviation of the blur of shadows on a photograph, in focal lengths for each radian of the lamp's radius."""
MIRRORED = 0.03
"""What a surface mirrors of the room. OpenGL leaves that out, and without it black shows no shape."""


class View:
    """Over a photograph it draws twice: the model's colours, and then a matte of the model and its shadows."""

    def __init__(self, stage: Stage, name: str) -> None:
        props, appearance = stage.props, stage.props.appearance
        self._stage, self._name, self._lens = stage, name, Lens(appearance.cameras[name])
        self._lighting = appearance.lighting
        self._lamps = lamps_for(self._lighting)
        paints = props.paints(name, seen_light(self._lighting, -props.world_from_camera(name, 0)[:3, 2]))
        self._paints = np.array([_paint(*each) for each in zip(props.all, paints, strict=True)])
        self._is_model = np.array([[prop.role == "model"] for prop in props.all if prop.role != "room"])
        self._backdrop = backdrop(props.table, appearance, name) if name in appearance.plates else None
        self._retouch = Retouch(props.rollout, appearance, name)
        self._step = 0
        self._pixels: Array = np.zeros((0, 0, 3), np.uint8)
        self._geometry: tuple[Array, Array] | None = None

    def draw(self, step: int) -> None:
        """Draw the step at which the stage stands."""
        self._step, self._geometry = step, None
        self._aim()
        if self._backdrop is None:
            self._stage.dress(self._paints, self._lamps)
            self._pixels = self._colors()
            if self._stage.samples == 1:
                self._pixels = cv2.GaussianBlur(self._pixels, (3, 3), SOFTNESS)
            self._pixels = self._retouch.apply(self._pixels, step, self.mask)
        else:
            self._stage.dress(self._paints[: len(self._is_model)] * self._is_model, self._lamps)
            self._pixels = over_backdrop(self._colors(), self._shown(), self._backdrop)

    def _aim(self) -> None:
        self._stage.aim(self._lens.pinhole, self._stage.props.world_from_camera(self._name, self._step))

    def _colors(self) -> Array:
        return self._lens.bend(self._stage.colors(), smooth=True)

    def _shown(self) -> Array:
        """The share of the photograph that the model and its shadows leave."""
        paints = np.where(self._is_model, (1.0, 0, 0, 0, 0), (0, 1.0, 1.0, 0, 0))
        self._stage.dress(paints, matte_lamps(self._lighting), textured=False)
        model, lit, table = cv2.split(self._colors())
        free = 1 - model * np.float32(1 / 255)
        # Two levels are rounding, which must not darken the photograph.
        shadow: Array = cv2.subtract(table, lit).astype(np.float32)
        shadow[shadow <= 2] = 0
        width = max(PENUMBRA * self._lighting.key.softness * self._lens.pinhole.K[0][0], 0.3)
        shadow, weight = (cv2.GaussianBlur(each, (0, 0), width) for each in (shadow, free))
        return free * (1 - np.float32(shadow_depth(self._lighting) / 255) * (shadow / (weight + 1e-3)).clip(0, 255))

    def rgb(self) -> Array:
        return self._pixels

    def yuv(self) -> Array:
        return to_yuv(self._pixels)

    def depth(self) -> Array:
        return self._depth_and_mask()[0]

    def mask(self) -> Array:
        return self._depth_and_mask()[1]

    def _depth_and_mask(self) -> tuple[Array, Array]:
        if self._geometry is None:
            self._aim()
            depth, mask = self._stage.depth_and_mask()
            self._geometry = self._lens.bend(depth, smooth=False), self._lens.bend(mask, smooth=False)
        return self._geometry


def _paint(prop: Prop, paint: Floats) -> Floats:
    """A row for `Stage.dress`."""
    material = prop.material
    if prop.glows:
        # OpenGL's glow is a multiple of the colour that lamps light, so that colour is made too dark to matter.
        return np.array([*to_srgb(paint[:3]) / 256, 0, 256])
    # Highlights are worked out at vertices, and the scenery has too few.
    gloss = paint[3] if prop.role == "model" else 0
    roughness, metallic = np.clip([material.roughness, material.metallic], 0, 1)
    color = to_srgb(paint[:3] * (1 - 0.4 * metallic) + gloss * MIRRORED)
    return np.array([*color, gloss * (1 - roughness) ** 2 * (0.4 + 0.4 * metallic), 0])
