"""Making farms."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.errors import InputError
from rigfarm.farm.results import Progress, RunResult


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
    seed: int = 0,
    workers: int | None = None,
    instruction: str | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Bring the farm at `out` up to `n` admitted episodes. The same call resumes it, and a larger `n` extends it.

    `sim` and `renderer` are the rig's by default, and the renderer `"none"` draws nothing. `settings` are the
    renderer's. `size` is every camera's width and height. `workers`, by default one a core, changes only how long it
    takes.
    """
    from rigfarm.farm.pool import Pool, pool_size

    began = time.monotonic()
    # The workers start first, so that their imports overlap with ours.
    with Pool(pool_size(workers, n)) as pool:
        from rigfarm.farm.growing import grow
        from rigfarm.farm.order import order_job

        job = order_job(
            installed(),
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
        )
        return grow(job, Path(out), n, pool, progress or (lambda _: None), began)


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
    instruction: str | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Draw a farm's rollouts again, into the farm at `out`, with no new physics. The same call resumes it.

    The options are those of `run`, and by default the farm's, but for `settings`. `n` is by default every rollout.
    `seed` draws other looks. A `scene` gives only its photographs, and must have the farm's cameras and table.
    """
    from rigfarm.farm.growing import grow
    from rigfarm.farm.origin import Rollouts
    from rigfarm.farm.pool import Pool, pool_size
    from rigfarm.farm.reorder import reorder_job

    began, rollouts = time.monotonic(), Rollouts(Path(farm))
    if Path(out).resolve().is_relative_to(Path(farm).resolve()):
        raise InputError(f"--out: {out} is, or lies within, the farm that is read. Give another folder.")
    wanted = rollouts.wanted(n)
    with Pool(min(pool_size(workers, wanted), wanted)) as pool:
        job = reorder_job(
            installed(),
            rollouts,
            scene=None if scene is None else Path(scene),
            renderer=renderer,
            look=look,
            size=size,
            seed=seed,
            instruction=instruction,
            settings=settings or {},
        )
        return grow(job, Path(out), wanted, pool, progress or (lambda _: None), began, rollouts)
