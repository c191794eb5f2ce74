"""From farms, and perhaps a recording, to a table and a page."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from rigfarm.errors import InputError, RigfarmError
from rigfarm.farm.comparison import page
from rigfarm.farm.comparison.agreement import Agreement
from rigfarm.farm.comparison.entrants import MOMENTS, Entrant, Viewing, chosen, moment_in
from rigfarm.farm.comparison.realism import FEWEST_FRAMES, Realism, load_features, unused_frames
from rigfarm.farm.comparison.results import Compared, Comparison
from rigfarm.farm.records import Attempt
from rigfarm.model import Array, Recording, Rig
from rigfarm.protocols import Renderer

MOST_FARMS = 16


def compare_farms(
    roots: Sequence[Path],
    read_real: Callable[[Rig], Recording] | None,
    n: int,
    out: Path,
    plain: Renderer,
    say: Callable[[str], None],
) -> Comparison:
    """Measure `n` episodes of each farm against `plain` pictures and a recording, and write the page at `out`."""
    if not 1 <= len(roots) <= MOST_FARMS:
        raise InputError(f"{len(roots)} farms; give from 1 to {MOST_FARMS}.")
    if n < 1:
        raise InputError(f"-n: {n} episodes; give 1 or more.")
    page.require_free(out)
    entrants = [Entrant(root) for root in roots]
    recording = read_real(entrants[0].job.rig) if read_real else None
    scenes = [entrant.job.scene for entrant in entrants if entrant.job.scene]
    frames = unused_frames(recording, scenes) if recording else {}
    realism = _realism(recording, frames, say)
    attempts, same = chosen(entrants, n)
    rows, columns = [], []
    for entrant, measured in zip(entrants, attempts, strict=True):
        say(f"Measuring {entrant.farm.root}")
        viewing = entrant.view(measured, plain)
        rows.append(_row(entrant, measured, viewing, realism))
        columns.append(page.column(str(entrant.farm.root), f"{rows[-1].renderer}, {rows[-1].look}", viewing.stills))
    if recording:
        columns.append(page.column("The recording", "real, with its own motion", _real_stills(recording)))
    used = {} if isinstance(realism, str) else frames
    comparison = Comparison(farms=tuple(rows), same_rollouts=same, real_frames=used, page=out)
    page.write(comparison, columns)
    return comparison


def _realism(
    recording: Recording | None, frames: dict[str, tuple[int, ...]], say: Callable[[str], None]
) -> Realism | str:
    """What measures KID, or why nothing can."""
    if recording is None:
        return "it needs --real RECORDING."
    if not frames:
        return (
            f"no camera of the recording has {FEWEST_FRAMES} frames that gave the Scene nothing. Give another episode."
        )
    say("Reading the recording")
    try:
        features = load_features()
    except RigfarmError as error:
        return str(error)
    return Realism(recording, frames, features)


def _row(entrant: Entrant, measured: Sequence[Attempt], viewing: Viewing, realism: Realism | str) -> Compared:
    farm, kids = entrant.farm, {} if isinstance(realism, str) else realism.distances(viewing.crops)
    means = Agreement(*(_mean(values) for values in zip(*viewing.agreements, strict=True)))
    too_few = None if kids else f"{farm.root} has fewer than {FEWEST_FRAMES} frames."
    return Compared(
        farm=farm.root,
        renderer=str(entrant.job.renderer),
        look=str(entrant.job.look),
        episodes=tuple(farm.folder_of(each).relative_to(farm.root).as_posix() for each in measured),
        **means._asdict(),
        kid=_mean(list(kids.values())),
        kid_by_camera={name: round(value, 4) for name, value in kids.items()},
        kid_missing=realism if isinstance(realism, str) else too_few,
        seconds_an_image=round(entrant.seconds_an_image(), 6),
        admitted=len(entrant.admitted),
        filmed=len(entrant.filmed),
        share_admitted=round(len(entrant.admitted) / len(entrant.filmed), 4),
    )


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 4) if known else None


def _real_stills(recording: Recording) -> dict[str, list[Array]]:
    return {
        name: [next(camera.images.read([moment_in(len(camera.images), share)])) for share in MOMENTS]
        for name, camera in recording.cameras.items()
    }
