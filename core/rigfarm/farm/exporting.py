"""A farm's episodes in other formats."""

import json
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError, suggest
from rigfarm.export.dataset import Episode, Recorded, ready, share, spec_of
from rigfarm.export.joining import Joining
from rigfarm.export.lerobot import write_lerobot
from rigfarm.export.lerobot_v21 import write_lerobot_v21
from rigfarm.farm import folders
from rigfarm.farm.damage import MENDING, Survey
from rigfarm.farm.records import ROLLOUT
from rigfarm.farm.results import ExportResult
from rigfarm.farm.store import Farm
from rigfarm.model import Camera, Rig, Rollout, read_bytes
from rigfarm.model.archives import MAX_ARCHIVE_BYTES, read_arrays
from rigfarm.protocols import Exporter, Renderer
from rigfarm.recordings import source_of
from rigfarm.registry import Registry

DATASETS = {"lerobot-v3": write_lerobot, "lerobot-v2.1": write_lerobot_v21}
ARRAYS = "npz"


def export_farm(
    registry: Registry, root: Path, format: str, out: Path, episode: int | None, depth: bool, recording: Path | None
) -> ExportResult:
    """Write episodes into a new or empty folder. An engine's format holds one, by default 0."""
    engines = {sim.export_format: sim for sim in registry.simulators.values() if isinstance(sim, Exporter)}
    if format not in (formats := [*DATASETS, ARRAYS, *engines]):
        raise InputError(f'--format: no format "{format}". {suggest(format, formats)}')
    if depth and format != ARRAYS:
        raise InputError(f"--depth: only --format {ARRAYS} holds depth.")
    if recording and format not in DATASETS:
        raise InputError(f"--with: only these formats hold real episodes: {', '.join(DATASETS)}.")
    farm = Farm.open(root)
    folders.require_writable(out)
    folders.require_empty(out)
    asked = _chosen(farm, (episode or 0) if format in engines else episode)
    damaged = _damaged(farm, asked, videos=format not in engines)
    if not (episodes := [each for each in asked if each not in damaged]):
        raise InputError(f"{damaged[asked[0]]}. {MENDING}")
    if recording:
        source, instruction = source_of(registry.sources, recording), farm.meta(episodes[0]).instruction
        real = Joining(source, recording, *_setting(farm, episodes[0]), instruction)
        _fill(out, partial(_write_joined, farm, episodes, format, real))
    elif format in DATASETS:
        _fill(out, partial(write_dataset, farm, episodes, format=format))
    elif format == ARRAYS:
        _fill(out, partial(_write_folders, farm, episodes, registry.renderers["raster"] if depth else None))
    else:
        _fill(out, partial(_write_for_engine, engines[format], Rollout.load(farm.episode(episodes[0]))))
    first = next(iter(damaged.values()), None)
    shortfall = first and f"{len(damaged)} of {len(asked)} episodes are damaged, and are left out. {first}. {MENDING}"
    return ExportResult(format=format, episodes=tuple(episodes), out=out, shortfall=shortfall)


def write_dataset(farm: Farm, episodes: Sequence[int], folder: Path, format: str = "lerobot-v3") -> int:
    """Write a LeRobot dataset, and return its number of time steps."""
    rig, sizes = _setting(farm, episodes[0])
    return DATASETS[format](folder, spec_of(rig, sizes), (_episode(farm, index) for index in episodes))


def _write_joined(farm: Farm, episodes: Sequence[int], format: str, real: Joining, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        ours = (real.translated(_episode(farm, index)) for index in episodes)
        DATASETS[format](folder, real.spec, chain(real.episodes(Path(scratch)), ours))
    numbers = {"real": real.numbers, "farm": episodes}
    origins = [{"origin": origin, "episode": number} for origin, each in numbers.items() for number in each]
    (folder / "meta/origins.json").write_text(json.dumps({"version": 1, "episodes": origins}, indent=1))


def _setting(farm: Farm, index: int) -> tuple[Rig, dict[str, tuple[int, int]]]:
    """The rig as its Scene left it, and the size of each video."""
    sizes = {name: (video.width, video.height) for name, video in farm.meta(index).videos.items()}
    return Rollout.load(farm.episode(index)).model.rig, sizes


def _chosen(farm: Farm, episode: int | None) -> Sequence[int]:
    admitted = range(farm.ledger.tally().admitted)
    if not admitted:
        raise InputError(f"{farm.root}: it has no episodes yet.")
    if episode is not None and episode not in admitted:
        raise InputError(f"--episode: {farm.root} has no episode {episode}. Choices: 0 to {admitted[-1]}.")
    return admitted if episode is None else [episode]


def _damaged(farm: Farm, episodes: Sequence[int], *, videos: bool) -> dict[int, str]:
    """A fault of each that has one. A video that someone has replaced is one too, as it was never admitted."""
    survey = Survey(farm)
    found: dict[int, str] = {}
    for attempt in farm.ledger:
        if attempt.episode is not None and attempt.episode in episodes:
            for path, fault in survey.of(attempt).faults.items():
                if videos or path.suffix != ".mp4":
                    found.setdefault(attempt.episode, f"{path}: {fault}")
    return found


def _episode(farm: Farm, index: int) -> Episode:
    meta, folder = farm.meta(index), farm.episode(index)
    try:
        # Two small arrays are all that a dataset needs: `Rollout.load` would also read the trace and every mesh.
        state, action = read_arrays(read_bytes(folder / ROLLOUT, MAX_ARCHIVE_BYTES), ("state", "action")).values()
    except (InputError, ValueError) as error:
        raise InputError(f"{folder / ROLLOUT}: missing or damaged.") from error
    videos = {name: Recorded(folder / f"{name}.mp4", np.array(each.histogram)) for name, each in meta.videos.items()}
    for video in videos.values():
        if not video.path.is_file():
            raise InputError(f"{video.path}: missing.")
    return Episode(instruction=meta.instruction, state=state, action=action, videos=videos)


def _write_folders(farm: Farm, episodes: Sequence[int], depth: Renderer | None, out: Path) -> None:
    from rigfarm.export.arrays import write_arrays, write_depth
    from rigfarm.optics import draw_appearance, parse_look

    for index in episodes:
        folder, meta, rollout = out / f"episode_{index:06d}", farm.meta(index), Rollout.load(farm.episode(index))
        folder.mkdir()
        drawn = (meta.appearance or {}).get("cameras", rollout.model.rig.cameras)
        cameras = {name: Camera.model_validate(camera) for name, camera in drawn.items()}
        for name, video in _episode(farm, index).videos.items():
            share(video.path, ready(folder / f"{name}.mp4"))
        write_arrays(folder, rollout, cameras, meta.model_dump(mode="json", include={"attempt", "appearance"}))
        if depth:
            # Depth is the same under every look.
            bare = draw_appearance(parse_look("plain", None), rollout.model, None, 0).but(cameras=cameras)
            write_depth(folder, depth.render(rollout, bare), cameras, rollout.steps)


def _write_for_engine(exporter: Exporter, rollout: Rollout, folder: Path) -> None:
    # The planner's libraries are slow to import, and a dataset does not need them.
    from rigfarm.motion import setpoints

    exporter.export(rollout.model, setpoints(rollout), folder)


def _fill(out: Path, write: Callable[[Path], object]) -> None:
    folders.create(out)
    # `out` itself stays, as it may be the working folder or a mount. What makes a dataset readable, `meta`, goes last.
    with folders.draft(out) as draft:
        write(draft)
        for path in sorted(draft.iterdir(), key=lambda path: path.name == "meta"):
            path.rename(out / path.name)
