"""One continuous execution, complete enough to be judged and drawn with no simulator."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, ValidationError

from rigfarm.errors import InputError
from rigfarm.model.archives import MAX_ARCHIVE_BYTES, read_arrays
from rigfarm.model.assets import Asset, pack, unpack
from rigfarm.model.data import Array, Data
from rigfarm.model.display import signals
from rigfarm.model.episode import EpisodeModel
from rigfarm.model.reading import read_bytes
from rigfarm.model.validation import fault_in


@dataclass(frozen=True, kw_only=True)
class Observation:
    """What a simulator knows at one tick of the action clock. Joints are in the order of `joints_of(model.links)`."""

    qpos: Array
    qvel: Array
    effort: Array
    """The largest magnitude that each joint's motor gave since the tick before."""
    link_poses: Array
    """Links x 7: xyz and wxyz in the world."""
    contacts: Array
    """Rows of `CONTACT`."""
    cloth: Array = field(default_factory=lambda: np.zeros((0, 3)))
    """The vertices of every cloth in the world, object after object."""


@dataclass(frozen=True, kw_only=True)
class Trace(Observation):
    """Observations over time: each array gains a first axis of ticks, and the contacts are joined into one list."""

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> Self:
        """Stack observations, and number their contacts' steps."""
        contacts = np.concatenate([each.contacts for each in observations])
        contacts["step"] = np.repeat(np.arange(len(observations)), [len(each.contacts) for each in observations])
        names = [each.name for each in fields(cls) if each.name != "contacts"]
        arrays = {name: np.array([getattr(each, name) for each in observations], dtype=np.float32) for name in names}
        return cls(contacts=contacts, **arrays)


Origin = Literal["demonstrated", "planned"]


class Phase(Data):
    """What one arm was doing over the rows from `start` up to `stop`."""

    arm: str
    name: str
    object: str | None = None
    start: int
    stop: int
    origin: Origin | None = Field(default=None, exclude_if=lambda origin: origin is None)
    """Of a motion or a grasp that a person showed: whether theirs was followed, or was blocked and planned anew."""


class _Header(Data):
    version: Literal[1] = 1
    model: EpisodeModel
    phases: tuple[Phase, ...]


@dataclass(frozen=True, kw_only=True)
class Rollout:
    """Row t of `state` is an observation, and row t of `action` is the command that was sent after it."""

    model: EpisodeModel
    state: Array
    """Steps x state channels, float32, in the rig's exported units."""
    action: Array
    """Steps x action channels, float32: exactly what was executed."""
    trace: Trace
    """The same rows, and then a second in which the last command is held. That second is judged, but not delivered."""
    phases: tuple[Phase, ...] = ()

    @property
    def steps(self) -> int:
        """The number of rows that are delivered."""
        return len(self.action)

    @cached_property
    def link_index(self) -> dict[str, int]:
        """Where each link is in the trace's arrays."""
        return {link.name: index for index, link in enumerate(self.model.links)}

    @cached_property
    def signals(self) -> dict[str, Array]:
        """What the display of each object that has one shows, over the whole trace."""
        return signals(self)

    def cloth(self, name: str) -> Array:
        """The vertices of an object's cloth over the whole trace."""
        return self.trace.cloth[:, self.model.cloth_rows(name)]

    def poses(self, link: str) -> Array:
        """A link's or an object's xyz and wxyz over the whole trace."""
        return self.trace.link_poses[:, self.link_index[link]]

    def to_bytes(self) -> tuple[bytes, dict[str, Asset]]:
        """The content of `rollout.npz`, and the assets that it names by hash."""
        header, assets = pack(_Header(model=self.model, phases=self.phases))
        arrays = {"header": np.frombuffer(header.encode(), np.uint8), "state": self.state, "action": self.action}
        arrays |= {f"trace/{each.name}": getattr(self.trace, each.name) for each in fields(Trace)}
        arrays |= {f"object/{item.name}": self.poses(item.name)[: self.steps] for item in self.model.objects}
        arrays |= {f"signal/{name}": signal[: self.steps] for name, signal in self.signals.items()}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, **arrays)
        return buffer.getvalue(), assets

    @classmethod
    def from_bytes(cls, content: bytes, read_asset: Callable[[str], bytes | Asset]) -> Self:
        """The inverse of `to_bytes`."""
        arrays = read_arrays(content)
        try:
            header = unpack(_Header, arrays["header"].tobytes(), read_asset)
            trace = Trace(**{each.name: arrays[f"trace/{each.name}"] for each in fields(Trace)})
            state, action = arrays["state"], arrays["action"]
        except KeyError as error:
            raise ValueError(f"it has no array {error}") from None
        except ValidationError as error:
            raise ValueError(fault_in(_Header, error).rstrip(".")) from None
        return cls(model=header.model, state=state, action=action, trace=trace, phases=header.phases)

    @classmethod
    def load(cls, episode: Path | str) -> Self:
        """Read `FARM/episodes/<index>`, whose assets are `FARM/assets/<hash>.npz`."""
        path = Path(episode).resolve() / "rollout.npz"
        assets = path.parent.parent.parent / "assets"
        try:
            content = read_bytes(path, MAX_ARCHIVE_BYTES)
            return cls.from_bytes(content, lambda digest: read_bytes(assets / f"{digest}.npz", MAX_ARCHIVE_BYTES))
        except ValueError as error:
            raise InputError(f"{path}: cannot be read as a rollout: {error}.") from error
