"""Figures that no robot on a bench can have, which mostly mean another unit."""

import math

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Box, Geometry, triangulate
from rigfarm_robots.description import Description

LONGEST = 10.0
HEAVIEST = 5000.0
STEEPEST_TIE = 1e4


def check_magnitudes(description: Description) -> None:
    """Refuse them, since no guess at the unit would be safe."""
    for name, link in description.links.items():
        shapes = [*link.visuals, *description.solids.get(name, [])]
        lengths = {
            "origin": math.hypot(*link.pose.xyz),
            "shape": max((math.hypot(*shape.pose.xyz) + _size(shape.geometry) for shape in shapes), default=0),
            "centre of mass": math.hypot(*link.inertia.centre) if link.inertia else 0,
        }
        for what, length in lengths.items():
            if not length <= LONGEST:
                raise InputError(f'link "{name}": its {what} is over {LONGEST:g} m away. Lengths must be in metres.')
        if link.inertia and link.inertia.mass > HEAVIEST:
            raise InputError(f'link "{name}": its mass is over {HEAVIEST:g} kg. Masses must be in kilograms.')
    for tie in description.ties:
        if tie.follower == tie.leader or max(map(abs, tie.coefficients)) > STEEPEST_TIE:
            raise InputError(f'joint "{tie.follower}": it follows itself, or by a factor of over {STEEPEST_TIE:g}.')


def _size(geometry: Geometry) -> float:
    return max(geometry.size) / 2 if isinstance(geometry, Box) else float(np.abs(triangulate(geometry).vertices).max())
