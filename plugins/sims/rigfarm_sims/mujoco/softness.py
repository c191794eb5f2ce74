"""Compliant contact.

MuJoCo's contacts are springs in acceleration. At rest, one of impedance d pushes with `k * depth / ((1 - d) * w)`,
where w is the sum of both bodies' inverse masses. So k is chosen from the mass, to give a stiffness in N/m.
"""

from typing import Any

from rigfarm.model import Collider, Link

COMPLIANCE, EXPONENT = 2.02e-4, 0.44
"""A point of contact sinks `COMPLIANCE * softness ** EXPONENT` metres a newton. `benchmarks/softness.py` shows the fit
to DexAgent's squeezed bread, under a thumb that presses hard enough to touch in more than one point."""
IMPEDANCE = (0.99, 0.95)
"""MuJoCo averages it with a rigid geom's, which rises as this falls, so that the spring is linear. A priority would
spare the averaging, but would also impose this geom's friction."""
FINGERTIP = 3.0
"""1/kg: the inverse mass of a typical fingertip or jaw."""
STIFFEST = 60_000.0
"""1/s^2, as a rigid contact is."""
DAMPER = 400.0
"""1/s. Dough does not bounce, and this is also what keeps a pinched load from creeping."""


def soft_contact(collider: Collider, link: Link) -> dict[str, Any]:
    """The attributes that make a geom as soft as its collider asks."""
    if not collider.softness:
        return {}
    inverse_mass = FINGERTIP + (1 / link.inertia.mass if link.inertia else 0)
    spring = (1 - sum(IMPEDANCE) / 2) * inverse_mass / (COMPLIANCE * collider.softness**EXPONENT)
    return {"solref": (-min(spring, STIFFEST), -DAMPER), "solimp": (*IMPEDANCE, 0.001)}
