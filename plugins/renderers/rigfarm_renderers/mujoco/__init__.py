"""MuJoCo's own OpenGL renderer. It is given triangles and poses, so it draws any simulator's rollouts."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from pydantic import Field

from rigfarm.errors import InputError
from rigfarm.model import Data, Rollout
from rigfarm.optics import Appearance, Picture
from rigfarm.protocols import Commission, Need
from rigfarm_renderers.common.settings import parse_settings, read_settings, settings_file


class Settings(Data):
    """What `--set` may change."""

    samples: int = Field(default=1, ge=1, le=8)
    """Of each pixel, which smooth edges. On Mesa, four cost more than twice as much as one."""
    shadow_size: int = Field(default=1024, ge=256, le=8192)
    """Texels a side of the shadow map."""
    detail: float = Field(default=0.0004, ge=0, le=0.002)
    """Metres by which a large mesh may be simplified."""


@dataclass(frozen=True)
class MuJoCoRenderer:
    """Colour, depth and masks through OpenGL: on a GPU where there is one, else on Mesa."""

    settings: Settings = field(default_factory=Settings)
    name: str = "mujoco"

    def render(self, rollout: Rollout, appearance: Appearance) -> Iterator[Mapping[str, Picture]]:
        """For each step, a picture from each camera, valid until the next is asked."""
        return self.follow([rollout], appearance)

    def follow(self, moments: Iterable[Rollout], appearance: Appearance) -> Generator[Mapping[str, Picture]]:
        """The same for one rollout after another, of a model that OpenGL is given once."""
        from rigfarm_renderers.common.props import Props
        from rigfarm_renderers.mujoco.stage import Stage
        from rigfarm_renderers.mujoco.view import View

        stage, settings = None, self.settings
        with ExitStack() as stack:
            for rollout in moments:
                if stage is None:
                    props = Props(rollout, appearance, settings.detail)
                    stage = stack.enter_context(closing(Stage(props, settings.samples, settings.shadow_size)))
                else:
                    stage.take_poses(rollout)
                views = {name: View(stage, name) for name in appearance.cameras}
                for step in range(rollout.steps):
                    stage.pose(step)
                    for view in views.values():
                        view.draw(step)
                    yield views

    def contract(self, settings: Mapping[str, str], commission: Commission) -> Mapping[str, bytes]:
        """The settings as a file. A machine without OpenGL is told so here, before any physics."""
        from rigfarm_renderers.mujoco.opengl import describe

        chosen = parse_settings(Settings, settings)
        describe()
        return settings_file(chosen)

    def under(self, contract: Mapping[str, bytes]) -> "MuJoCoRenderer":
        """A renderer with those settings."""
        return MuJoCoRenderer(read_settings(Settings, contract))

    def gpus(self) -> float:
        """Most of an episode's time is encoding and checking, so several workers share one."""
        return 0.125

    def needs(self) -> list[Need]:
        """Whether OpenGL works without a screen."""
        from rigfarm_renderers.mujoco.opengl import describe

        try:
            return [Need("OpenGL", met=True, detail=describe())]
        except InputError as error:
            return [Need("OpenGL", met=False, detail=str(error))]
