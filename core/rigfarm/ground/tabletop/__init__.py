"""The table of a recording, the objects on it, and how it looks without them."""

from rigfarm.ground.tabletop.furnishing import furnish

__all__ = ["furnish"]
