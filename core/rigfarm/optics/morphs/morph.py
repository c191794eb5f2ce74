"""A shape that changes over an episode."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigfarm.model import Array, Floats, Material, Mesh, Surface, Visual

UNSEEN = 2e-5
"""Metres of change that no pixel shows."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Morph:
    """Triangles that are drawn with a link, in its frame, and that count as that link in masks."""

    link: int
    """Its index among the model's links."""
    material: Material
    glows: bool = False
    """Whether it gives off its material's colour, whatever the light."""
    pattern: Mesh
    """A typical shape. At no step has it more faces."""
    bounds: Floats
    """The lowest and the highest corner of a box that holds it at every step."""
    states: Array
    """For each step, the numbers on which its shape depends."""
    shape: Callable[[Array], Mesh]
    """From one of the states. It has no faces where nothing is to be seen."""

    @property
    def visual(self) -> Visual:
        """The pattern in its material."""
        return Visual(geometry=Surface(mesh=self.pattern), material=self.material)

    @cached_property
    def changes(self) -> Array:
        """For each step, whether it differs visibly from when it last did. The first step does."""
        changes, last = np.ones(len(self.states), np.bool_), 0
        for step in range(1, len(changes)):
            changes[step] = np.abs(self.states[step] - self.states[last]).max(initial=0) > UNSEEN
            last = step if changes[step] else last
        return changes

    def at(self, step: int) -> Mesh:
        """Its shape at a step."""
        return self.shape(self.states[step])


def bounds_of(points: Array, margin: float = 0.0) -> Floats:
    """The corners of a box round points, in an array of any shape."""
    rows = np.reshape(points, (-1, 3)).astype(float)
    return np.array([rows.min(axis=0) - margin, rows.max(axis=0) + margin])


def unit(vectors: Array) -> Array:
    """Each row at a length of one. A row of zeros stays."""
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-20))
