"""The default renderer: Numba kernels on one thread, with no OpenGL.

A `Stage` holds an episode's triangles and materials in the table's frame. At each step `Shadows` draws the light's
maps once, and each camera's `View` rasterises four samples a pixel and shades what is left in front.
"""

from collections.abc import Iterator, Mapping

from rigfarm.model import Rollout
from rigfarm.optics import Appearance, Picture


class Raster:
    """Colour, depth and masks on any CPU."""

    name = "raster"

    def render(self, rollout: Rollout, appearance: Appearance) -> Iterator[Mapping[str, Picture]]:
        """For each step, a picture from each camera, valid until the next is asked."""
        import cv2

        from rigfarm_renderers.raster.shadows import Shadows
        from rigfarm_renderers.raster.stage import Stage
        from rigfarm_renderers.raster.view import View

        # The farm has a process for each core already.
        threads = cv2.getNumThreads()
        cv2.setNumThreads(1)
        try:
            stage = Stage(rollout, appearance)
            shadows = Shadows(stage)
            views = {name: View(stage, shadows, name) for name in appearance.cameras}
            for step in range(rollout.steps):
                stage.reshape(step)
                shadows.cast(step)
                for view in views.values():
                    view.draw(step)
                yield views
        finally:
            cv2.setNumThreads(threads)
