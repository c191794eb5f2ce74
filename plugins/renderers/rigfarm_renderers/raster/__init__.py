"""The default renderer: Numba kernels on one thread, with no OpenGL.

A `Stage` holds an episode's triangles and materials in the table's frame. At each step `Shadows` draws the light's
maps once, and each camera's `View` rasterises four samples a pixel and shades what is left in front.
"""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rigfarm.model import Rollout
from rigfarm.optics import Appearance, Picture

if TYPE_CHECKING:
    from rigfarm_renderers.raster.stage import Stage


class Raster:
    """Colour, depth and masks on any CPU."""

    name = "raster"

    def render(self, rollout: Rollout, appearance: Appearance) -> Iterator[Mapping[str, Picture]]:
        """For each step, a picture from each camera, valid until the next is asked."""
        from rigfarm_renderers.raster.stage import Stage

        with _one_thread():
            yield from _steps(Stage(rollout, appearance))

    def follow(self, moments: Iterable[Rollout], appearance: Appearance) -> Generator[Mapping[str, Picture]]:
        """The same for one moment after another, with the triangles and textures packed once."""
        from rigfarm_renderers.raster.stage import Stage

        stage = None
        for moment in moments:
            with _one_thread():
                stage = stage or Stage(moment, appearance)
                stage.take_poses(moment)
                [pictures] = _steps(stage)
            yield pictures


def _steps(stage: "Stage") -> Iterator[Mapping[str, Picture]]:
    from rigfarm_renderers.raster.shadows import Shadows
    from rigfarm_renderers.raster.view import View

    shadows = Shadows(stage)
    views = {name: View(stage, shadows, name) for name in stage.appearance.cameras}
    for step in range(stage.rollout.steps):
        stage.reshape(step)
        shadows.cast(step)
        for view in views.values():
            view.draw(step)
        yield views


@contextmanager
def _one_thread() -> Iterator[None]:
    """The farm has a process for each core already."""
    import cv2

    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
