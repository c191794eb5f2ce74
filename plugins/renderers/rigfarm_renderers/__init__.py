"""Built-in renderers."""

from collections.abc import Callable

from rigfarm.hookspecs import hookimpl
from rigfarm.protocols import Renderer
from rigfarm_renderers.cycles import Cycles
from rigfarm_renderers.mujoco import MuJoCoRenderer
from rigfarm_renderers.raster import Raster
from rigfarm_renderers.video import Video


@hookimpl
def register_renderers(register: Callable[[Renderer], None]) -> None:
    """Offer the renderers."""
    register(Raster())
    register(MuJoCoRenderer())
    register(Cycles())
    register(Video())
