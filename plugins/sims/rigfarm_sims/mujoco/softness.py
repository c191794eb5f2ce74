"""Compliant contact."""

from typing import Any

from rigfarm.model import Collider, Link


def soft_contact(collider: Collider, link: Link) -> dict[str, Any]:
    """The attributes that make a geom as soft as its collider asks."""
    return {}
