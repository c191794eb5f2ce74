"""Everything that attempts depend on, as content: a worker needs no path of the coordinator's."""

from functools import cached_property
from typing import Self

from rigfarm.farm.wire import Parcel
from rigfarm.model import Asset, Data, EpisodeModel, Rig, Scene, Task, pack, unpack
from rigfarm.optics import Look
from rigfarm.simulate import Resolution, resolved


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
        if self.size is None:
            return drawn
        rig = drawn.model.rig
        cameras = {name: camera.resized(*self.size) for name, camera in rig.cameras.items()}
        return Resolution(drawn.model.but(rig=rig.but(cameras=cameras)), drawn.draws)

    def to_parcel(self) -> Parcel:
        """The same, ready for a pipe."""
        files = {digest: asset.to_bytes() for digest, asset in self.assets.items()}
        return Parcel({"job": self.model_dump_json()}, files)

    @classmethod
    def from_parcel(cls, parcel: Parcel) -> Self:
        """The inverse of `to_parcel`."""
        return unpack(cls, parcel.header["job"], parcel.files.__getitem__)
