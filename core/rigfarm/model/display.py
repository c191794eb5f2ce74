"""Appearance that depends on state."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rigfarm.model.data import Array, Data, Vec2, Vec3
from rigfarm.model.links import Frame

if TYPE_CHECKING:
    from rigfarm.model.item import Item
    from rigfarm.model.rollout import Rollout

GRAMS_A_NEWTON = 1000 / 9.81
SETTLING = 0.2
"""Seconds that a force beyond the load's weight must last to be shown. A real scale does not show a knock either."""


class Display(Data):
    """A screen that is dark at zero, and otherwise lit and shows its object's signal as a whole number."""

    face: Frame
    """Its middle, with +x to the reader's right and +z towards the reader. The object has a dark pane just behind."""
    size: Vec2
    unit: str
    weighs: str
    """The link whose load, in grams, is the signal."""
    light: Vec3 = (0.45, 0.78, 1.0)
    """The backlight's sRGB."""
    ink: Vec3 = (0.02, 0.04, 0.1)
    """The figures' sRGB."""


def signals(rollout: "Rollout") -> dict[str, Array]:
    """What each object's display shows at each tick of the trace. No tick depends on a later one."""
    return {item.name: _grams(rollout, item, item.display) for item in rollout.model.objects if item.display}


def _grams(rollout: "Rollout", scale: "Item", display: Display) -> Array:
    index, contacts, ticks = rollout.link_index, rollout.trace.contacts, len(rollout.trace.qpos)
    platform = index[display.weighs]
    contacts = contacts[(contacts["links"] == platform).any(axis=1) & (contacts["force"] > 0)]
    others = contacts["links"].sum(axis=1) - platform
    downwards = contacts["force"] * contacts["normal"][:, 2] * np.where(platform < others, 1, -1)
    pressed = np.bincount(contacts["step"], downwards.clip(min=0), ticks) * GRAMS_A_NEWTON
    weight = np.zeros(ticks)
    for item in rollout.model.objects:
        if item.name != scale.name:
            touches = np.unique(contacts["step"][np.isin(others, [index[link.name] for link in item.links])])
            weight[touches] += 1000 * sum(link.inertia.mass for link in item.links if link.inertia)
    # A contact's force is the peak of its tick, which for a landing is many times the weight.
    window = round(SETTLING * rollout.model.rig.rate) + 1
    lasting = sliding_window_view(np.pad(pressed, (window - 1, 0)), window).min(axis=1)
    return np.minimum(pressed, np.maximum(weight, lasting)).round().astype(np.float32)
