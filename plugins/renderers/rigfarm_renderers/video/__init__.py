"""A video model paints each rollout: shape and motion from its edges, and the look from real frames.

`drafting` fixes a contract for a farm. For each episode a `Brief` makes a `Request` for every chunk, a generator
answers it, and a `VideoTake` cuts the answers into one clip.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from rigfarm.errors import InputError
from rigfarm.model import Rollout
from rigfarm.optics import Appearance, Picture
from rigfarm.protocols import Commission, Need, Take
from rigfarm_renderers.video.request import Generator, Request

if TYPE_CHECKING:
    from rigfarm_renderers.video.contract import Contract

__all__ = ["Request", "Video"]


class Video:
    """Colour only, in chunks that may come out wrong. A real model needs a GPU."""

    name = "video"

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self._files = files

    @cached_property
    def _contract(self) -> "Contract":
        from rigfarm_renderers.video.contract import Contract

        return Contract.from_files(self._files) if self._files else Contract()

    @cached_property
    def _generator(self) -> Generator:
        from rigfarm_renderers.video.diffusion import Diffusion
        from rigfarm_renderers.video.generators import own_generator

        settings = self._contract.settings
        return own_generator(settings.generator) if settings.generator else Diffusion(settings)

    def contract(self, settings: Mapping[str, str], commission: Commission) -> Mapping[str, bytes]:
        """Settings, text and references. A machine without the weights or the memory is told so before other work."""
        from rigfarm_renderers.video.drafting import draft

        return draft(settings, commission)

    def under(self, contract: Mapping[str, bytes]) -> "Video":
        """A renderer that draws as those files say. It loads its model when it first draws."""
        return Video(contract)

    def most_workers(self) -> int:
        """One for each device. A user's generator is taken to have one, unless the environment lists more."""
        from rigfarm_renderers.video.devices import devices, named_devices

        return max(len(named_devices() if self._contract.settings.generator else devices()), 1)

    def gpus(self) -> float:
        """A model takes a whole one."""
        return 1.0

    @contextmanager
    def take(self, rollout: Rollout, appearance: Appearance) -> Iterator[Take]:
        """Draw every chunk once."""
        from rigfarm_renderers.video.brief import Brief
        from rigfarm_renderers.video.take import VideoTake

        with TemporaryDirectory(prefix="rigfarm-video-", ignore_cleanup_errors=True) as folder:
            yield VideoTake(Brief(self._contract, rollout, appearance), self._generator, Path(folder))

    def render(self, rollout: Rollout, appearance: Appearance) -> Iterator[Mapping[str, Picture]]:
        """For each step, a picture from each camera, with no chunk drawn again."""
        with self.take(rollout, appearance) as take:
            yield from take.frames()

    def needs(self) -> list[Need]:
        """The packages, a GPU, the default model's weights, and the memory for them."""
        from rigfarm_renderers.video.devices import devices
        from rigfarm_renderers.video.diffusion import PACKAGES, placement_on, require_packages
        from rigfarm_renderers.video.weights import find_weights

        settings, needs, trying = self._contract.settings, list[Need](), "packages"
        try:
            require_packages()
            needs.append(Need(trying, True, ", ".join(PACKAGES)))
            trying = "GPU"
            names = devices()
            gpu = names[0] != "cpu"
            needs.append(Need(trying, gpu, ", ".join(names) if gpu else "torch finds none. A CPU takes hours a chunk."))
            trying = "weights"
            weights = find_weights(settings, download=False)
            needs.append(Need(trying, True, str(weights.folder)))
            trying = "memory"
            placement = placement_on(names[0], weights, settings, free=False)
            needs.append(Need(trying, True, f"about {placement.device / 2**30:.1f} GiB, offload: {placement.offload}"))
        except InputError as error:
            needs.append(Need(trying, False, str(error)))
        return needs
