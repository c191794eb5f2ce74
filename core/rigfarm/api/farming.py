"""Making farms, and checking them."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.errors import InputError
from rigfarm.farm.results import Progress, RunResult, VerifyResult


def run(
    task: Where,
    *,
    rig: Where,
    out: Where,
    n: int = 10,
    sim: str | None = None,
    renderer: str | None = None,
    look: str | None = None,
    settings: Mapping[str, str] | None = None,
    scene: Where | None = None,
    size: tuple[int, int] | None = None,
    bindings: Mapping[str, str] | None = None,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
    instruction: str | None = None,
    agent: str | None = None,
    redraws: int | None = None,
    sandbox: bool = True,
    progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Bring the farm at `out` up to `n` admitted episodes. The same call resumes it, and a larger `n` extends it.

    `sim` and `renderer` are the rig's by default, and the renderer `"none"` draws nothing. `settings` are the
    renderer's. `size` is every camera's width and height. `workers`, by default one a core, changes only how long it
    takes. `bindings` names, for a task's object, the scene's object that it is. `agent` reviews each episode after the
    machine checks: by default `"claude"` for a renderer that draws in chunks, and else `"none"`. Each faulty chunk is
    drawn again up to `redraws` times, by default 3. Without `sandbox`, a task's own code may reach files and network.
    `ray` is the address of a Ray cluster whose machines do the work.
    """
    from rigfarm.farm.crews import fit_crew, start_crew

    began = time.monotonic()
    # The workers start first, so that their imports overlap with ours.
    with start_crew(workers, ray, n, spare=True) as crew:
        from rigfarm.farm.cost.setup import Setup
        from rigfarm.farm.errands import Run
        from rigfarm.farm.growing import grow
        from rigfarm.farm.order import order_job, supervised
        from rigfarm.farm.reviewer import reviewer_for

        registry = installed()
        job = order_job(
            registry,
            task=name_or_path(task),
            rig=name_or_path(rig),
            scene=None if scene is None else Path(scene),
            simulator=sim,
            renderer=renderer,
            look=look,
            size=size,
            seed=seed,
            instruction=instruction,
            settings=settings,
            bindings=bindings,
        )
        reviewer = reviewer_for(registry, agent, job.renderer, Path(out))
        job = supervised(job, reviewer is not None, redraws)
        fit_crew(crew, job, registry, workers, Path(out))
        setup = Setup.of(registry.task_path(name_or_path(task)), None if scene is None else Path(scene))
        work = Run(job=job, out=Path(out), wanted=n, reviewer=reviewer, setup=setup, sandbox=sandbox)
        return grow(work, crew, progress or (lambda _: None), began)


def render(
    farm: Where,
    *,
    out: Where,
    n: int | None = None,
    renderer: str | None = None,
    look: str | None = None,
    settings: Mapping[str, str] | None = None,
    scene: Where | None = None,
    size: tuple[int, int] | None = None,
    seed: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
    instruction: str | None = None,
    agent: str | None = None,
    redraws: int | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Draw a farm's rollouts again, into the farm at `out`, with no new physics. The same call resumes it.

    The options are those of `run`, and by default the farm's, but for `settings` and `agent`. `n` is by default every
    rollout. `seed` draws other looks. A `scene` gives only its photographs, and must have the farm's cameras and table.
    """
    from rigfarm.farm.cost.setup import Setup
    from rigfarm.farm.crews import fit_crew, start_crew
    from rigfarm.farm.errands import Run
    from rigfarm.farm.growing import grow
    from rigfarm.farm.order import supervised
    from rigfarm.farm.origin import Rollouts
    from rigfarm.farm.reorder import reorder_job
    from rigfarm.farm.reviewer import reviewer_for

    began, rollouts = time.monotonic(), Rollouts(Path(farm))
    if Path(out).resolve().is_relative_to(Path(farm).resolve()):
        raise InputError(f"--out: {out} is, or lies within, the farm that is read. Give another folder.")
    wanted = rollouts.wanted(n, Path(out))
    with start_crew(workers, ray, wanted, spare=False) as crew:
        registry = installed()
        job = reorder_job(
            registry,
            rollouts,
            scene=None if scene is None else Path(scene),
            renderer=renderer,
            look=look,
            size=size,
            seed=seed,
            instruction=instruction,
            settings=settings or {},
        )
        reviewer = reviewer_for(registry, agent, job.renderer, Path(out))
        job = supervised(job, reviewer is not None, redraws)
        fit_crew(crew, job, registry, workers, Path(out))
        setup = Setup.after(rollouts.farm)
        work = Run(job=job, out=Path(out), wanted=wanted, reviewer=reviewer, setup=setup, rollouts=rollouts)
        return grow(work, crew, progress or (lambda _: None), began)


def verify(
    farm: Where,
    *,
    episode: int | None = None,
    videos: Where | None = None,
    agent: str | None = None,
    workers: int | None = None,
) -> VerifyResult:
    """Check a farm's episodes, or one of them, as a run does before it admits them. It changes no episode.

    `videos` is a folder with a `<camera>.mp4` for each camera, to be checked in place of that episode's own.
    """
    from rigfarm.farm.damage import Survey
    from rigfarm.farm.pool import pool_size
    from rigfarm.farm.reviewer import reviewer_for
    from rigfarm.farm.store import Farm
    from rigfarm.farm.verifying import chosen, verify_episode

    opened, folder = Farm.open(Path(farm)), None if videos is None else Path(videos)
    episodes = chosen(opened, episode, folder)
    reviewer = None if agent is None else reviewer_for(installed(), agent, None, opened.root)
    respondent = reviewer.connect(installed()) if reviewer else None
    survey, threads = Survey(opened), ThreadPoolExecutor(pool_size(workers, len(episodes)))
    try:
        verdicts = tuple(threads.map(lambda line: verify_episode(survey, line, folder, respondent), episodes))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    return VerifyResult(passed=all(each.verdict == "pass" for each in verdicts), episodes=verdicts)
