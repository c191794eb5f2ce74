"""Between a farm's keys and units and those of openpi's models. This needs only NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

SLOTS = ("base_0_rgb", "left_wrist_0_rgb", "right_wrist_0_rgb")


@dataclass(frozen=True)
class Channels:
    """A rig whose state and actions are joint angles in radians, and grippers. The defaults are `piper-dual`'s."""

    cameras: tuple[str | None, str | None, str | None] = ("cam_high", "cam_left_wrist", "cam_right_wrist")
    """For each of `SLOTS`, the camera that fills it."""
    count: int = 14
    grippers: tuple[int, ...] = (6, 13)
    closed: float = 0.0
    open: float = 0.1
    """What a gripper reads at its ends. The base models were trained on 1 and 0."""
    mask_missing: bool = True
    """Whether the model is told that a slot is empty. pi0-FAST must not be."""

    @property
    def joints(self) -> tuple[bool, ...]:
        """Which channels are learnt relative to the state."""
        return tuple(index not in self.grippers for index in range(self.count))

    def to_model(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """From a row of the dataset, or an observation of the Gymnasium environment with a `prompt` added."""
        named = zip(SLOTS, self.cameras, strict=True)
        images = {slot: _bytes(row[f"observation.images.{name}"]) for slot, name in named if name}
        blank = np.zeros_like(next(iter(images.values())))
        inputs = {
            "image": {slot: images.get(slot, blank) for slot in SLOTS},
            "image_mask": {slot: np.bool_(slot in images or not self.mask_missing) for slot in SLOTS},
            "state": self._closure(row["observation.state"]),
        }
        if "action" in row:
            inputs["actions"] = self._closure(row["action"])
        return inputs | ({"prompt": row["prompt"]} if "prompt" in row else {})

    def from_model(self, outputs: Mapping[str, Any]) -> dict[str, Any]:
        """A chunk of actions in the dataset's units, without the model's padding."""
        actions = np.array(outputs["actions"], np.float32)[..., : self.count]
        actions[..., self.grippers] = self.open + actions[..., self.grippers] * (self.closed - self.open)
        return {"actions": actions}

    def _closure(self, values: Any) -> np.ndarray:
        values = np.asarray(values, np.float32).copy()
        if values.shape[-1] != self.count:
            raise ValueError(f"The data has {values.shape[-1]} channels, and `Channels.count` is {self.count}.")
        values[..., self.grippers] = (values[..., self.grippers] - self.open) / (self.closed - self.open)
        return values


def _bytes(image: Any) -> np.ndarray:
    """LeRobot gives floats with the colours first, and the environment bytes with the colours last."""
    pixels = np.asarray(image)
    return pixels if pixels.dtype == np.uint8 else np.rint(255 * pixels).astype(np.uint8).transpose(1, 2, 0)
