"""A whole run: claim the folder, fill it, and write the dataset and the report."""

import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

from rigfarm.errors import InputError
from rigfarm.farm import folders
from rigfarm.farm.coordinator import Coordinator
from rigfarm.farm.cost.setup import SETUP_FILE
from rigfarm.farm.errands import Errands, Run
from rigfarm.farm.exporting import write_dataset
from rigfarm.farm.job import Job
from rigfarm.farm.manifest import Manifest
from rigfarm.farm.mending import mend
from rigfarm.farm.pool import Crew
from rigfarm.farm.report import read_qualification, report_page
from rigfarm.farm.results import Progress, RunResult
from rigfarm.farm.store import claim
from rigfarm.farm.wire import Parcel
from rigfarm.simulate import Qualification, left_out

log = logging.getLogger(__name__)


def grow(run: Run, crew: Crew, progress: Callable[[Progress], None], began: float) -> RunResult:
    """Bring a farm up to the episodes that are wanted. `began` is the `time.monotonic()` at which the run began."""
    job, out, rollouts = run.job, run.out, run.rollouts
    parcel, manifest = job.parcel, Manifest.of(job)
    qualification = cache(lambda: read_qualification(rollouts.farm) if rollouts else _qualify(crew, run))
    with claim(out, manifest, parcel.files, qualification) as farm:
        if not farm.qualification.exists():
            farm.write(farm.qualification, qualification().model_dump_json(indent=1).encode())
        if not (out / SETUP_FILE).exists():
            farm.write(out / SETUP_FILE, run.setup.model_dump_json(indent=1).encode())
        for name, file in job.contract.items():
            farm.write(farm.contract / name, file.content.tobytes())
        _advise(job, farm.manifest, manifest)
        errands = Errands(run, crew)
        lost = mend(farm, errands)
        shortfall = Coordinator(farm, errands).run(progress)
        crew.close()
        tally, frames = farm.tally, 0
        whole = [episode for episode in range(tally.admitted) if episode not in lost]
        if whole:
            with folders.replacing(farm.dataset, out) as new:
                frames = write_dataset(farm, whole, new)
        # The report may need the files of a lost episode, and that has been said already.
        with suppress(*([InputError] if lost else [])):
            farm.write(farm.report, report_page(farm, job, tally, frames).encode())
        return RunResult(
            admitted=len(whole),
            attempts=tally.attempts,
            frames=frames,
            cameras=tuple(farm.meta(whole[0]).videos) if whole else (),
            seconds=round(time.monotonic() - began, 3),
            causes=dict(tally.causes.most_common()),
            shortfall="\n".join(filter(None, (_loss(lost), shortfall))) or None,
            dataset=farm.dataset if whole else None,
            report=farm.report,
        )


def _loss(lost: Mapping[int, str]) -> str | None:
    if not lost:
        return None
    episode, why = next(iter(lost.items()))
    others = f" The same goes for {len(lost) - 1} more." if len(lost) > 1 else ""
    return (
        f"Episode {episode} is damaged, and is left out of the dataset, for it could not be made again: {why}{others}"
    )


def _qualify(crew: Crew, run: Run) -> Qualification:
    job = run.job.parcel
    answer = crew.submit(job, Parcel(run.header("qualify")))
    # Meanwhile the other workers work out what their first attempts would have to anyway.
    for _ in range(crew.size - 1):
        crew.submit(job, Parcel(run.header("vet")))
    qualification = Qualification.model_validate(answer.result().header["qualification"])
    for probe in qualification.probes:
        if not probe.passed:
            log.warning("Attempts that use the nearest arm may fail, as only another passed this probe: %s", probe)
    return qualification


def _advise(job: Job, begun: Manifest, now: Manifest) -> None:
    if job.renderer and job.scene is None and not job.origin:
        log.warning("No --scene was given. Data made in a scene from `rigfarm calibrate` transfers far better.")
    for name, camera in job.scene.cameras.items() if job.scene else ():
        if camera.verdict == "poor":
            log.warning('The fit of the scene\'s camera "%s" was poor, so its view may not be the real one.', name)
    for axis, why in left_out(job.rig, job.scene, job.task).items():
        log.warning("The axis %s is left out: %s.", axis, why)
    changed = [f"{name} {was}" for name, was in begun.packages.items() if now.packages.get(name, was) != was]
    if changed:
        log.warning("This farm was begun with %s, so new episodes may differ from that version's.", ", ".join(changed))
