"""Rigfarm from Python. Each command of `rigfarm` is a call of one function here.

Bad input raises `InputError`, and work that cannot be done raises `RigfarmError`. Work that only falls short says so
in its result. Notices go to the `rigfarm` logger. Importing this module is quick: each function loads what it needs.
"""

import time
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rigfarm.errors import InputError, RigfarmError, suggest
from rigfarm.farm.results import ExportResult, Progress, RunResult
from rigfarm.installation import Check, Diagnosis, Listing

if TYPE_CHECKING:
    from rigfarm.author import RigCheck, RigDraft
    from rigfarm.ground import Calibration
    from rigfarm.registry import Registry

__all__ = [
    "Check",
    "Diagnosis",
    "ExportResult",
    "InputError",
    "Listing",
    "Progress",
    "RigfarmError",
    "RunResult",
    "calibrate",
    "check_rig",
    "doctor",
    "export",
    "fetch_meshes",
    "list_installed",
    "new_rig",
    "rig_schema",
    "run",
]

Where = str | PathLike[str]
"""A path. For a task, a rig or a robot, a `str` may also be a name from `list_installed`."""


def run(
    task: Where,
    *,
    rig: Where,
    out: Where,
    n: int = 10,
    sim: str | None = None,
    renderer: str | None = None,
    look: str | None = None,
    scene: Where | None = None,
    size: tuple[int, int] | None = None,
    seed: int = 0,
    workers: int | None = None,
    instruction: str | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Bring the farm at `out` up to `n` admitted episodes. The same call resumes it, and a larger `n` extends it.

    `sim` and `renderer` are the rig's by default, and the renderer `"none"` draws nothing. `size` is every camera's
    width and height. `workers`, by default one a core, changes only how long it takes.
    """
    from rigfarm.farm.pool import Pool, pool_size

    began = time.monotonic()
    # The workers start first, so that their imports overlap with ours.
    with Pool(pool_size(workers, n)) as pool:
        from rigfarm.farm.growing import grow
        from rigfarm.farm.order import order_job

        job = order_job(
            _registry(),
            task=_name_or_path(task),
            rig=_name_or_path(rig),
            scene=None if scene is None else Path(scene),
            simulator=sim,
            renderer=renderer,
            look=look,
            size=size,
            seed=seed,
            instruction=instruction,
        )
        return grow(job, Path(out), n, pool, progress or (lambda _: None), began)


def calibrate(
    recording: Where,
    *,
    rig: Where,
    out: Where,
    source: str | None = None,
    episode: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> "Calibration":
    """Fit a recording's fixed cameras and write the scene into `out`. A poor fit is written too, and called poor."""
    from rigfarm import ground

    registry, path = _registry(), Path(recording)
    the_rig = registry.rig(_name_or_path(rig))
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if source is None:
        source = next((name for name, each in registry.sources.items() if each.reads(path)), None)
    if source is None:
        raise InputError(
            f"{path}: no source reads this ({', '.join(sorted(registry.sources))}). "
            "A recording.yaml describes any folder of frames and joints."
        )
    return ground.calibrate(registry.sources[source].read(path, the_rig, episode), the_rig, Path(out), progress)


def export(farm: Where, *, format: str, out: Where, episode: int | None = None, depth: bool = False) -> ExportResult:
    """Write a farm's episodes, or one, into a new or empty folder. `"mjcf"` holds one episode, by default the first."""
    from rigfarm.farm.exporting import export_farm

    episodes = export_farm(_registry(), Path(farm), format, Path(out), episode, depth)
    return ExportResult(format=format, episodes=tuple(episodes), out=Path(out))


def new_rig(model: Where, *, out: Where, gripper: Where | None = None, arms: int | None = None) -> "RigDraft":
    """Write a commented rig file for a description or a built-in robot, with another gripper or doubled if asked."""
    from rigfarm import author

    return author.new_rig(
        _registry(), _name_or_path(model), Path(out), _name_or_path(gripper) if gripper else None, arms
    )


def check_rig(rig: Where, *, sim: str | None = None, picture: Where | None = None) -> "RigCheck":
    """Probe a rig. Its picture is by default `<name>.check.png`: beside a rig file, or here for a built-in rig."""
    from rigfarm import author

    registry, name = _registry(), _name_or_path(rig)
    loaded = registry.rig(name)
    folder = Path() if name in registry.rigs else Path(name).parent
    path = Path(picture) if picture else folder / f"{loaded.name}.check.png"
    simulator, renderer = registry.simulators[sim or loaded.defaults.simulator], registry.renderers["raster"]
    return author.check_rig(loaded, simulator, renderer, path)


def rig_schema() -> dict[str, Any]:
    """The JSON Schema of rig files, for editors."""
    from rigfarm.model.inheritance import rig_schema

    return rig_schema()


def fetch_meshes(robot: str, *, folder: Where | None = None) -> Path:
    """Install a built-in robot's meshes in the cache, from `folder` or else the network. Returns where they are."""
    from rigfarm.protocols import Skinned

    skinned = {name: each for name, each in _registry().robots.items() if isinstance(each, Skinned)}
    if robot not in skinned:
        raise InputError(f'no robot "{robot}" with meshes to fetch. {suggest(robot, sorted(skinned))}')
    return skinned[robot].fetch_meshes(None if folder is None else Path(folder))


def list_installed() -> Listing:
    """The names that the installed plugins offer."""
    return Listing.of(_registry())


def doctor() -> Diagnosis:
    """Try what Rigfarm and its plugins need from this machine. It touches no network."""
    return Diagnosis.of(_registry)


def _registry() -> "Registry":
    from rigfarm.registry import Registry

    return Registry()


def _name_or_path(given: Where) -> str | Path:
    return given if isinstance(given, str) else Path(given)
