"""The writer of a video renderer's contract. It gives words alone: models, files and code are the user's to choose."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from rigfarm.author.certify.bench import Bench
from rigfarm.author.harness.journal import Shown, State
from rigfarm.author.harness.role import Finish, Refusal, Role, Said, Tools, brief, quoted
from rigfarm.author.roles import narration, real_objects
from rigfarm.errors import InputError, suggest
from rigfarm.model import Data, ImagePart, write_atomically
from rigfarm.model.reading import parse_yaml

FILE, CONTRACT_FOLDER = "text.yaml", "contract"
MOST_REHEARSALS = 4


@dataclass(frozen=True)
class Rehearsal:
    """Two episodes, rendered and checked."""

    passed: bool
    said: tuple[str | Shown, ...]


class Studio(Protocol):
    """A farm with a video renderer and the user's settings, over which `settings` are laid."""

    def contract(self, task: Path, settings: Mapping[str, str]) -> Mapping[str, bytes]:
        """The contract's files."""

    def rehearse(self, task: Path, settings: Mapping[str, str]) -> Rehearsal:
        """The same settings are rendered only once."""


class TryText(Data):
    """Render two episodes with text.yaml. You get what the checks found, and frames beside the simulation's."""


class RenderWriter(Role):
    """Its contract is accepted if both episodes pass the machine checks."""

    name, title, writes = "render", "render contract's writer", (FILE,)

    def __init__(self, state: State, following: str, bench: Bench, studio: Studio, out: Path) -> None:
        super().__init__(state, following)
        self._bench, self._studio, self._out = bench, studio, out

    def system(self) -> str:
        """The job."""
        return brief("render")

    def opening(self) -> Said:
        """The task's objects, the contract as it would be without it, and real frames."""
        task, scene = self._bench.load(self.state.files), self._bench.scene
        yield f"The instruction, as data: {quoted(task.instruction)}"
        yield f"{narration.the_robot(self._bench.rig)}\nThe objects:"
        for name, spec in task.objects.items():
            varies = "; its kind varies" if task.axes.of(name).kind else ""
            yield f"  {narration.colour_of(spec)}{narration.the_item(spec.build(name))}{varies}"
        yield f"The contract's `text` so far, as data:\n{quoted(self._text())}"
        for name in real_objects.filmed_by(scene) if scene else ():
            assert scene
            yield from (f"The real camera {quoted(name)}:", ImagePart.of(real_objects.course(scene, name)))

    def handlers(self) -> Tools:
        """Also `try`."""
        return {**super().handlers(), "try": (TryText, self._try)}

    def finish(self, wish: Finish) -> Said:
        """Keep the contract in the task's folder."""
        said = self._try(TryText())
        for name, content in self._studio.contract(self._bench.folder, self._settings()).items():
            write_atomically(self._out / CONTRACT_FOLDER / name, content)
        self.hand_on()
        return list(said)[:1]

    def _try(self, wish: TryText) -> Said:
        self._bench.load(self.state.files)
        settings, tried = self._settings(), self.state.rehearsed
        if (text := quoted(settings)) not in tried and len(tried) >= MOST_REHEARSALS:
            raise Refusal(f"Only {MOST_REHEARSALS} texts may be tried. `finish` with one that passed, or `give_up`.")
        rehearsal = self._studio.rehearse(self._bench.folder, settings)
        tried += [text] * (text not in tried)
        if not rehearsal.passed:
            raise Refusal(*rehearsal.said)
        return rehearsal.said

    def _text(self) -> dict[str, Any]:
        """The slots, as they are without this role."""
        files = self._studio.contract(self._bench.folder, {})
        terms = (parse_yaml(content.decode(), name) for name, content in files.items() if name.endswith(".yaml"))
        return next((each["text"] for each in terms if "text" in each), {})

    def _settings(self) -> dict[str, str]:
        self.require_files()
        given, slots = parse_yaml(self.state.files[FILE], FILE), self._text()
        for key in (str(key) for key in given if key not in slots):
            raise InputError(f"{FILE}: {key}: no such key. {suggest(key, slots)}")
        return dict(_flat("text", given))


def _flat(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _flat(f"{key}.{name}", inner)
    else:
        raise InputError(f"{FILE}: {key.removeprefix('text.')}: expected words.")
