"""Everything that attempts depend on, as content: a worker needs no path of the coordinator's."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rigfarm.farm.wire import Parcel
from rigfarm.model import Array, Asset, Data, EpisodeModel, Rig, Scene, Task, pack, unpack
from rigfarm.optics import Look
from rigfarm.protocols import Configurable, Renderer
from rigfarm.registry import Registry
from rigfarm.simulate import Resolution, resolved

REDRAWS, MOST_REDRAWS = 3, 100


@dataclass(frozen=True, eq=False, repr=False)
class File(Asset):
    """Any bytes, named by their hash as meshes and images are."""

    content: Array

    @classmethod
    def of(cls, content: bytes) -> Self:
        """The asset that holds these."""
        return cls(np.frombuffer(content, np.uint8))


class Origin(Data):
    """The farm whose rollouts `rigfarm render` draws again."""

    job: str
    """The hash of the job that executed them."""
    look_seed: int
    instruction: str | None = None
    """In place of each rollout's own."""


class Job(Data):
    """What a farm is made from. How many episodes and how many workers are no part of it."""

    rig: Rig
    scene: Scene | None
    task: Task
    simulator: str
    renderer: str | None
    look: Look | None
    """None where nothing is rendered."""
    size: tuple[int, int] | None
    """The width and height that every camera is resized to."""
    seed: int
    contract: Mapping[str, File] = {}
    """What a `Configurable` renderer made of its settings."""
    reviewed: bool = False
    """Whether an agent must pass each episode too. Which one may change from run to run."""
    redraws: int = REDRAWS
    """How often each chunk of a `Chunked` renderer may be drawn again."""
    origin: Origin | None = None
    """None where the farm executes its own rollouts."""

    @cached_property
    def assets(self) -> dict[str, Asset]:
        """The meshes and images that it names by hash."""
        return pack(self)[1]

    def model(self, seed: int) -> EpisodeModel:
        """The episode of an attempt's seed."""
        return self.resolved(seed).model

    def resolved(self, seed: int) -> Resolution:
        """The same, with what was drawn."""
        drawn = resolved(self.rig, self.scene, self.task, seed)
        return Resolution(self.sized(drawn.model), drawn.draws)

    def sized(self, model: EpisodeModel) -> EpisodeModel:
        """An episode with its cameras at the size that is delivered."""
        size, rig = self.size, model.rig
        if size is None or all((camera.width, camera.height) == size for camera in rig.cameras.values()):
            return model
        return model.but(rig=rig.but(cameras={name: camera.resized(*size) for name, camera in rig.cameras.items()}))

    def beyond(self, assets: Mapping[str, Asset]) -> dict[str, bytes]:
        """The assets that it does not have: a robot's meshes need not travel with every episode."""
        return {digest: asset.to_bytes() for digest, asset in assets.items() if digest not in self.assets}

    def renderer_in(self, registry: Registry) -> Renderer:
        """Its renderer, under its contract."""
        assert self.renderer
        renderer = registry.renderers[self.renderer]
        if isinstance(renderer, Configurable) and self.contract:
            return renderer.under({name: file.content.tobytes() for name, file in self.contract.items()})
        return renderer

    @cached_property
    def parcel(self) -> Parcel:
        """The same, ready for a pipe."""
        files = {digest: asset.to_bytes() for digest, asset in self.assets.items()}
        return Parcel({"job": self.model_dump_json()}, files)

    @classmethod
    def from_parcel(cls, parcel: Parcel) -> Self:
        """The inverse of `parcel`."""
        return unpack(cls, parcel.header["job"], parcel.files.__getitem__)
