"""Making farms."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.farm.results import Progress, RunResult

if TYPE_CHECKING:
    pass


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
        )
        return grow(job, Path(out), n, pool, progress or (lambda _: None), began)
