"""Masks, depth and appearance: what camera fitting, verification and every renderer share."""

from rigfarm.optics.appearance import Appearance
from rigfarm.optics.picture import Picture

__all__ = ["Appearance", "Picture"]
