"""`certificate.json`: what was shown of a task, and hashes that tell when that no longer holds."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from rigfarm.author.certify.records import Hashes, NearMiss, Repair, Try
from rigfarm.errors import InputError
from rigfarm.model import Data, Rig, Scene, Task, read_text
from rigfarm.model.task import TaskFile
from rigfarm.simulate.qualification import Probe

CERTIFICATE_FILE = "certificate.json"
MAX_CERTIFICATE_BYTES = 1 << 20
LIBRARY = ("model/objects", "model/goal", "expert", "motion", "verify/predicates", "verify/audits.py")
_FILES = {"task": "task.yaml", "goal": "goal.yaml", "expert": "expert.py"}
_SETTINGS = {
    "rig": "with another rig",
    "scene": "in another scene, or in none",
    "simulator": "in another simulator",
    "library": "with another version of Rigfarm's objects, skills and judge",
}


class Certificate(Data):
    """It tells a user what has changed. It is not signed, so it proves nothing of a stranger's task."""

    version: Literal[1] = 1
    request: str
    hashes: Hashes
    near_misses: tuple[NearMiss, ...]
    probes: tuple[Probe, ...]
    tries: tuple[Try, ...]
    """Every one, the failed ones too. The last admitted the expert."""
    repairs: tuple[Repair, ...]
    review: str
    models: tuple[str, ...]
    """Who answered, as far as they said."""
    sandboxed: bool


def contract_of(task: Task) -> tuple[str, str]:
    """The hashes of the objects and of the goal."""
    return task.digest(TaskFile.model_fields), task.goal.digest()


def hashes_of(task: Task, rig: Rig, scene: Scene | None, simulator: str) -> Hashes:
    """Of a task as it was loaded, before any option has changed it."""
    objects, goal = contract_of(task)
    return Hashes(
        task=objects,
        goal=goal,
        expert=task.digest(("expert", "skills")),
        rig=physical(rig),
        scene=scene.digest() if scene else None,
        simulator=simulator,
        library=_library(),
    )


def physical(rig: Rig) -> str:
    """A hash of a rig without its name and its skin, which a fetch of meshes changes."""
    links, arms = [link.but(visuals=()) for link in rig.links], [arm.but(skin="") for arm in rig.arms]
    return rig.but(name="", links=links, arms=arms).digest()


def read_certificate(folder: Path) -> Certificate | None:
    """A task's, if it has one that can be read."""
    try:
        return Certificate.model_validate_json(read_text(folder / CERTIFICATE_FILE, MAX_CERTIFICATE_BYTES))
    except (InputError, ValidationError):
        return None


def changes_since(folder: Path, task: Task, rig: Rig, scene: Scene | None, simulator: str) -> list[str]:
    """Sentences that say how a task's certificate does not cover this use of it. None for a task without one."""
    if not (folder / CERTIFICATE_FILE).exists():
        return []
    way_out = "Every episode is still judged. Repeat `rigfarm author` to certify it again."
    if (certificate := read_certificate(folder)) is None:
        return [f"{folder / CERTIFICATE_FILE} is damaged or from another version, so it certifies nothing. {way_out}"]
    now = dict(hashes_of(task, rig, scene, simulator))
    changed = [field for field, was in certificate.hashes if now[field] != was]
    files, settings = ([words[field] for field in changed if field in words] for words in (_FILES, _SETTINGS))
    sentences = [f"has changed since it was certified: {', '.join(files)}"] if files else []
    sentences += [f"was certified {'; '.join(settings)}"] if settings else []
    return [f'The task "{task.name}" {sentence}. {way_out}' for sentence in sentences]


@cache
def _library() -> str:
    places = [Path(__file__).parents[2] / each for each in LIBRARY]
    files = sorted(file for place in places for file in ([place] if place.is_file() else place.rglob("*.py")))
    return hashlib.sha256("".join(file.read_text(encoding="utf-8") for file in files).encode()).hexdigest()
