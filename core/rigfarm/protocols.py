"""What plugins hand over: ordinary objects with these members. Heavy imports belong inside the methods."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from rigfarm.model import EpisodeModel, Floats, Humanoid, Observation, Recording, Rig, Robot, Rollout, Scene
from rigfarm.model.conversation import Conversation, Price, Reply
from rigfarm.optics import Appearance, Look, Picture


@dataclass(frozen=True)
class Need:
    """Something that a plugin needs from the machine, as `rigfarm doctor` shows it."""

    name: str
    met: bool
    detail: str
    """What was found, or the command that installs it."""


@runtime_checkable
class Diagnosable(Protocol):
    """Any plugin may also say what it needs."""

    def needs(self) -> list[Need]:
        """Try what it depends on. This may import heavy packages, but touches no network."""


@runtime_checkable
class NamedRobot(Protocol):
    """A robot that rig files ask for by name."""

    name: str

    def load(self) -> Robot | Humanoid:
        """The robot, in the maker's meshes where they have been fetched."""


@runtime_checkable
class Skinned(Protocol):
    """A named robot whose maker publishes meshes."""

    def fetch_meshes(self, folder: Path | None) -> Path:
        """Install them in the cache, from a local folder or else from the network, and return where they are."""


@runtime_checkable
class RobotFormat(Protocol):
    """A reader of robot descriptions, which rig files ask for by path."""

    name: str

    def reads(self, path: Path) -> bool:
        """Whether the file is in this format."""

    def read(self, path: Path) -> Robot | Humanoid:
        """The robot that it describes. Raises `InputError` for a description that cannot be used."""


class Simulation(Protocol):
    """One episode's physics. It starts at rest, with the rig at home, and only its motors can change it."""

    def observe(self) -> Observation:
        """The present state, with the contacts and efforts of the last `advance`."""

    def advance(self, setpoints: Floats) -> None:
        """Take one physics step for each row. The columns are the joints with a servo, in the model's order."""


@runtime_checkable
class Simulator(Protocol):
    """A physics engine."""

    name: str
    capabilities: frozenset[str]
    """What it can do, in the words of `EpisodeModel.needs`. An episode that needs more is refused."""

    def load(self, model: EpisodeModel) -> Simulation:
        """Build an episode. The same model and setpoints must give the same observations."""


@runtime_checkable
class Exporter(Protocol):
    """A simulator that can also write an episode in its engine's own format."""

    export_format: str

    def export(self, model: EpisodeModel, setpoints: Floats, folder: Path) -> None:
        """Write files into an empty folder, with which the engine alone repeats the episode."""


@runtime_checkable
class Renderer(Protocol):
    """Draws rollouts. It chooses nothing at random: the appearance has been drawn already."""

    @property
    def name(self) -> str:
        """What `--renderer` takes. A plain attribute will do."""

    def render(self, rollout: Rollout, appearance: Appearance) -> Iterator[Mapping[str, Picture]]:
        """For each of `rollout.steps`, a picture from each of `appearance.cameras`, valid until the next is asked."""


@runtime_checkable
class Live(Protocol):
    """A renderer that keeps its scene while an environment's episode unfolds. Any other builds it for each image."""

    def follow(self, moments: Iterable[Rollout], appearance: Appearance) -> Generator[Mapping[str, Picture]]:
        """What `render` gives for each moment, which is a rollout of one step. All have one model, with no morphs.

        A moment does not exist until the pictures of the one before have been taken.
        """


@runtime_checkable
class Source(Protocol):
    """A reader of recordings."""

    name: str

    def reads(self, path: Path) -> bool:
        """Whether the file or folder is in this format."""

    def read(self, path: Path, rig: Rig, episode: int | None = None) -> Recording:
        """The recording, in metres and radians. Raises `InputError` for one that cannot be used."""


@runtime_checkable
class HumanSource(Source, Protocol):
    """A reader of recordings that a person made with a headset."""

    human: bool
    """True. Having it is what tells such a source from a robot's."""

    def read(self, path: Path, rig: Rig | None = None, episode: int | None = None) -> Recording:
        """The recording, with its `person`. The rig is not used."""


class Respondent(Protocol):
    """An agent that is ready to be asked. It keeps nothing between replies, and several threads may ask at once.

    One whose calls cost nothing may say `billed = False`, so that a budget needs no price.
    """

    @property
    def price(self) -> Price | None:
        """None where it is unknown."""

    def reply(self, conversation: Conversation) -> Reply:
        """The next turn. Raises `Unanswered` if none came, and `InputError` for a key or setting that was refused."""


@runtime_checkable
class Agent(Protocol):
    """A model, or a person, that answers the reviewer and the harness."""

    name: str

    def connect(self, settings: Mapping[str, str], folder: Path) -> Respondent:
        """Call this before any other work: it raises `InputError` for a missing key, package or a bad setting.

        It is quick, writes nothing and touches no network. The respondent may later keep files in `folder`.
        """


@dataclass(frozen=True, kw_only=True)
class Commission:
    """What a farm's renderer is asked for."""

    sample: EpisodeModel
    """One of its episodes, with the cameras at their delivered size."""
    scene: Scene | None
    look: Look


@runtime_checkable
class Configurable(Protocol):
    """A renderer with settings. They are fixed once for a farm, as files that travel with the job."""

    def contract(self, settings: Mapping[str, str], commission: Commission) -> Mapping[str, bytes]:
        """The files, by name. Raises `InputError` for a setting or a look that it cannot use."""

    def under(self, contract: Mapping[str, bytes]) -> Renderer:
        """A renderer that draws as those files say."""


class Take(Protocol):
    """One episode as a `Chunked` renderer has drawn it so far."""

    @property
    def spans(self) -> Sequence[range]:
        """The steps that each chunk delivers. Together they are every step, once."""

    def frames(self) -> Iterator[Mapping[str, Picture]]:
        """What `Renderer.render` would give. It may be read many times."""

    def redo(self, chunk: int) -> None:
        """Draw one chunk again with its next seed. The others stay, though cuts and exposure may move."""


@runtime_checkable
class Chunked(Protocol):
    """A renderer that draws an episode in chunks, any of which may come out wrong. A reviewer is on by default."""

    def take(self, rollout: Rollout, appearance: Appearance) -> AbstractContextManager[Take]:
        """Draw every chunk once."""


@runtime_checkable
class Heavy(Protocol):
    """A renderer that loads a large model into each process that draws with it."""

    def most_workers(self) -> int:
        """How many copies this machine is to hold. A run starts no more workers, whatever `--workers` says."""


@runtime_checkable
class Accelerated(Protocol):
    """A renderer that draws on a GPU where there is one."""

    def gpus(self) -> float:
        """The share of a GPU, from 0 to 1, that a cluster is to reserve for each worker that draws."""
