"""Masses and inertias that a simulator can use."""

import numpy as np

from rigfarm.model import Floats, Inertia, Link, vertices_of
from rigfarm_robots.analysis.convex import volume
from rigfarm_robots.description import Description

DENSITY = 1200.0
"""kg/m^3 of a link's hull: a housing with a motor in it."""
LIGHTEST = 1e-4
BARE_MASS, BARE_SIZE = 0.02, 0.03
"""What a moving link without shapes is taken to weigh and to measure."""


def repair_masses(description: Description) -> None:
    """Estimate the masses that are missing, and replace the inertias that no body of that shape could have."""
    estimated, replaced = [], []
    for name, link in description.links.items():
        if link.inertia and link.inertia.mass >= LIGHTEST and not _possible(link, link.inertia):
            description.amend(name, inertia=_as_box(link, link.inertia.mass, link.inertia))
            replaced.append(name)
        elif link.inertia and link.inertia.mass < LIGHTEST:
            description.amend(name, inertia=None)
    for name in [name for name, link in description.links.items() if link.joint]:
        body = [description.links[other] for other in description.body(name)]
        if any(link.inertia for link in body):
            continue
        for link in [link for link in body if link.colliders] or body[:1]:
            mass = DENSITY * sum(volume(vertices_of([collider])) for collider in link.colliders)
            description.amend(link.name, inertia=_as_box(link, max(mass, 0.005) if mass else BARE_MASS, None))
            estimated.append(link.name)
    description.note(f"Missing masses were estimated from the shapes, at {DENSITY:g} kg/m^3: {{}}.", estimated)
    description.note("Inertias that are impossible for their links were estimated from the shapes: {}.", replaced)


def _bounds(link: Link) -> tuple[Floats, Floats]:
    points = vertices_of([*link.colliders, *link.visuals])
    if not len(points):
        return np.zeros(3), np.full(3, BARE_SIZE)
    return (points.min(axis=0) + points.max(axis=0)) / 2, np.maximum(np.ptp(points, axis=0), 0.002)


def _possible(link: Link, inertia: Inertia) -> bool:
    least, middle, most = np.linalg.eigvalsh(inertia.tensor)
    # A link without shapes may stand for a motor or a payload of any ordinary size.
    size = float(np.linalg.norm(_bounds(link)[1])) if link.colliders or link.visuals else 0.5
    in_scale = least > inertia.mass * 1e-8 and most < 2 * inertia.mass * size**2
    return bool(in_scale and least + middle >= most * (1 - 1e-9))


def _as_box(link: Link, mass: float, given: Inertia | None) -> Inertia:
    centre, size = _bounds(link)
    tensor = np.diag(mass * (size @ size - size**2) / 12)
    return Inertia(mass=mass, centre=given.centre if given else centre.tolist(), tensor=tensor.tolist())
