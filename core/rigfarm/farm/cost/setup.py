"""`setup.json`: what was spent before a farm's first attempt. A farm keeps it, as it names no folder outside itself."""

from pathlib import Path
from typing import Literal, Self

from pydantic import NonNegativeFloat

from rigfarm.author.certify.certificate import CERTIFICATE_FILE
from rigfarm.author.harness.journal import JOURNAL_FOLDER, TRACE_FILE
from rigfarm.author.harness.ledger import Round
from rigfarm.errors import InputError
from rigfarm.farm.cost.spending import Spent
from rigfarm.farm.store import Farm
from rigfarm.model import Data, parse_json, read_json, read_text, validate

SETUP_FILE = "setup.json"
MAX_SETUP_BYTES, MAX_TRACE_BYTES = 1 << 20, 64 << 20
_PHYSICS = ("execute", "judge")


class Setup(Data):
    """The file."""

    version: Literal[1] = 1
    once: tuple[Spent, ...] = ()
    physics_seconds: NonNegativeFloat = 0.0
    """For each attempt, where the rollouts were executed in another farm."""

    @classmethod
    def of(cls, task: Path, scene: Path | None) -> Self:
        """From the records that `calibrate` and `author` left in their folders."""
        return cls(once=(*(_calibration(scene) if scene else ()), *_authoring(task)))

    @classmethod
    def after(cls, origin: Farm) -> Self:
        """For a farm that draws another's rollouts again."""
        seconds = [sum(each.seconds.get(stage, 0) for stage in _PHYSICS) for each in origin.ledger]
        was = cls.read(origin)
        return was.but(physics_seconds=was.physics_seconds + round(sum(seconds) / max(len(seconds), 1), 3))

    @classmethod
    def read(cls, farm: Farm) -> Self:
        """A farm's. Losing it loses only the one-time cost."""
        path = farm.root / SETUP_FILE
        try:
            return validate(cls, read_json(path, MAX_SETUP_BYTES), path)
        except InputError:
            return cls(once=(Spent(name="setup", gap=f"the farm's {SETUP_FILE} is missing or cannot be read"),))


def _calibration(scene: Path) -> list[Spent]:
    # Calibration's libraries are slow to import, and a run with no scene needs none.
    from rigfarm.ground.destination import AGENT_FOLDER
    from rigfarm.ground.effort import EFFORT_FILE, Effort

    folder = scene if scene.is_dir() else scene.parent
    try:
        effort = validate(Effort, read_json(folder / EFFORT_FILE, MAX_SETUP_BYTES), EFFORT_FILE)
        spent = [Spent(name="calibration", seconds=effort.cpu_seconds)]
    except InputError:
        spent = [Spent(name="calibration", gap=f"the scene had no {EFFORT_FILE}")]
    if traces := sorted((folder / AGENT_FOLDER).glob(f"*/{TRACE_FILE}")):
        spent.append(Spent.total("grounding", (part for trace in traces for part in _traced(trace))))
    return spent


def _authoring(task: Path) -> list[Spent]:
    """A task that no agent wrote cost no tokens."""
    trace = task / JOURNAL_FOLDER / TRACE_FILE
    return _traced(trace) if trace.exists() or (task / CERTIFICATE_FILE).exists() else []


def _traced(trace: Path) -> list[Spent]:
    try:
        lines = filter(str.strip, read_text(trace, MAX_TRACE_BYTES).split("\n"))
        rounds = [validate(Round, parse_json(line, trace), trace) for line in lines]
    except InputError:
        return [Spent(name="authoring", gap=f"its {TRACE_FILE} was missing or could not be read")]
    groups: dict[str, list[Round]] = {}
    for each in rounds:
        groups.setdefault("render contract" if each.role == "render" else "authoring", []).append(each)
    return [Spent.by_rounds(name, some) for name, some in groups.items()]
