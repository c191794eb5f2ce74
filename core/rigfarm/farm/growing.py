"""A whole run: claim the folder, fill it, and write the dataset and the report."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import as_completed
from pathlib import Path

from rigfarm.farm import folders
from rigfarm.farm.coordinator import Coordinator
from rigfarm.farm.exporting import write_dataset
from rigfarm.farm.job import Job
from rigfarm.farm.manifest import Manifest
from rigfarm.farm.pool import Pool
from rigfarm.farm.report import report_page
from rigfarm.farm.results import Progress, RunResult
from rigfarm.farm.store import claim
from rigfarm.farm.wire import Parcel

log = logging.getLogger(__name__)


def grow(job: Job, out: Path, wanted: int, pool: Pool, progress: Callable[[Progress], None], began: float) -> RunResult:
    """Bring the farm at `out` up to `wanted` episodes. `began` is the `time.monotonic()` at which the run began."""
    parcel, manifest = job.to_parcel(), Manifest.of(job)
    with claim(out, manifest, parcel.files, lambda: _vet(pool, parcel)) as farm:
        _advise(job, farm.manifest, manifest)
        shortfall = Coordinator(farm, pool, parcel, wanted).run(progress)
        pool.close()
        tally, frames = farm.tally, 0
        if tally.admitted:
            with folders.replacing(farm.dataset, out) as new:
                frames = write_dataset(farm, range(tally.admitted), new)
        farm.write(farm.report, report_page(farm, tally, frames).encode())
        return RunResult(
            admitted=tally.admitted,
            attempts=tally.attempts,
            frames=frames,
            cameras=tuple(farm.meta(0).videos) if tally.admitted else (),
            seconds=round(time.monotonic() - began, 3),
            causes=dict(tally.causes.most_common()),
            shortfall=shortfall,
            dataset=farm.dataset if tally.admitted else None,
            report=farm.report,
        )


def _vet(pool: Pool, job: Parcel) -> None:
    # Every worker is asked, as the answer leaves it with what its first attempt would have to work out anyway.
    answers = [pool.submit(job, Parcel({"stage": "vet"})) for _ in range(pool.size)]
    next(as_completed(answers)).result()


def _advise(job: Job, begun: Manifest, now: Manifest) -> None:
    if job.renderer and job.scene is None:
        log.warning("No --scene was given. Data made in a scene from `rigfarm calibrate` transfers far better.")
    for name, camera in job.scene.cameras.items() if job.scene else ():
        if camera.verdict == "poor":
            log.warning('The fit of the scene\'s camera "%s" was poor, so its view may not be the real one.', name)
    changed = [f"{name} {was}" for name, was in begun.packages.items() if now.packages.get(name, was) != was]
    if changed:
        log.warning("This farm was begun with %s, so new episodes may differ from that version's.", ", ".join(changed))
