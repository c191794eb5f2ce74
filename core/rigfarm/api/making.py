"""From a recording and a request to a farm, in one go."""

import dataclasses
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.api.authoring import ROUNDS, USUAL_AGENT, authored, checked_request, terms_of
from rigfarm.api.calibrating import calibrate
from rigfarm.api.farming import run
from rigfarm.api.rehearsing import Cell
from rigfarm.errors import RigfarmError
from rigfarm.farm.results import Progress, RunResult
from rigfarm.locks import locked

if TYPE_CHECKING:
    from rigfarm.ground import Calibration

log = logging.getLogger(__name__)

USUAL_COUNT = 10


def make(
    recording: Where,
    request: str,
    *,
    rig: Where,
    out: Where,
    n: int | None = None,
    source: str | None = None,
    episodes: Sequence[int] = (),
    mirror: bool = False,
    segmenter: bool = True,
    agent: str = USUAL_AGENT,
    budget: float | None = None,
    rounds: int = ROUNDS,
    sim: str | None = None,
    renderer: str | None = None,
    look: str | None = None,
    settings: Mapping[str, str] | None = None,
    size: tuple[int, int] | None = None,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
    instruction: str | None = None,
    redraws: int | None = None,
    sandbox: bool = True,
    say: Callable[[str], None] | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """`calibrate` into `out/scene`, `author` into `out/task`, and `run`. The same call resumes at any of them.

    Without `n`, the count is the request's, as in "100 episodes of ...", or else 10. Where calibration leaves a task,
    that is run with the request as its instruction, and no agent is needed.
    `say` is told the steps of the first two stages, and `progress` is the run's.
    Raises `RigfarmError` if a stage before the run falls short.
    """
    from rigfarm.author.certify.certificate import CERTIFICATE_FILE
    from rigfarm.author.counting import split_count
    from rigfarm.author.roles.render import CONTRACT_FOLDER
    from rigfarm.farm import folders
    from rigfarm.farm.cluster.address import check_address
    from rigfarm.farm.making import Making
    from rigfarm.farm.order import check_numbers
    from rigfarm.farm.pool import pool_size
    from rigfarm.recordings import shows_person
    from rigfarm.simulate.task_folder import read_task_file

    began, farm, registry, tell = time.monotonic(), Path(out), installed(), say or (lambda _: None)
    scene, written = farm / folders.MAKE_SCENE, farm / folders.MAKE_TASK
    ready, contract = scene / folders.MAKE_TASK, written / CONTRACT_FOLDER
    ask = cache(lambda: terms_of(agent, farm / folders.AGENT_FOLDER, budget, rounds, say))
    if not (
        ready.is_dir()
        or (written / CERTIFICATE_FILE).exists()
        or shows_person(registry.sources, Path(recording), source)
    ):
        ask()
    count, request = split_count(checked_request(request))
    wanted = next(each for each in (n, count, USUAL_COUNT) if each is not None)
    # What the run would refuse is refused now, before anything is calibrated or paid for.
    pool_size(workers, wanted)
    check_numbers(size, seed)
    if ray is not None:
        check_address(ray)
    cell = Cell(rig, scene, sim, sandbox, renderer, look, settings or {}, size)
    the_rig = registry.rig(name_or_path(rig))
    chunked = cell.chunked(the_rig)
    registry.simulators[sim or the_rig.defaults.simulator]
    calibrated = Making.of(Path(recording), the_rig, source, episodes, mirror, request).claim(farm)
    with locked(farm):
        if calibrated:
            tell(f"Using the scene in {scene}")
        else:
            _calibrated(
                calibrate(
                    recording,
                    rig=rig,
                    out=scene,
                    source=source,
                    episodes=episodes,
                    mirror=mirror,
                    segmenter=segmenter,
                    progress=say,
                )
            )
        task = ready if ready.is_dir() else written
        if task == ready and instruction is None:
            instruction = request
            seen = read_task_file(ready).instruction
            tell(f'The task repeats the video: "{seen}" Its episodes will say: "{request}"')
        wants_contract = chunked and "contract" not in cell.settings and task == written
        finished = (written / CERTIFICATE_FILE).exists() and (contract.is_dir() or not wants_contract)
        if task == written and not finished:
            result = authored(request, ask(), cell, written, grounding=True)
            tell(f"Authoring took {result.cost}. See {result.report}")
            if result.shortfall:
                raise RigfarmError(result.shortfall)
    reviewer = agent if chunked else None
    if reviewer and budget is not None:
        log.warning("--budget covers the authoring alone. The reviews of the episodes are paid for apart from it.")
    result_of_run = run(
        task,
        rig=rig,
        out=farm,
        n=wanted,
        sim=sim,
        renderer=renderer,
        look=look,
        settings={"contract": str(contract), **cell.settings} if wants_contract else cell.settings,
        scene=scene,
        size=size,
        seed=seed,
        workers=workers,
        ray=ray,
        instruction=instruction,
        agent=reviewer,
        redraws=redraws,
        sandbox=sandbox,
        progress=progress,
    )
    return dataclasses.replace(result_of_run, seconds=round(time.monotonic() - began, 3))


def _calibrated(calibration: "Calibration") -> None:
    for message in calibration.messages:
        log.warning("%s", message)
    if not calibration.good:
        raise RigfarmError(
            f"The calibration is poor: {calibration.report} says why. Mend that and give another --out, or repeat the "
            "command to go on with this scene all the same."
        )
