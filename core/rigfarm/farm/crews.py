"""The workers of a run: on this machine or on a cluster, and no more than its renderer allows."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.farm.cluster.crew import Cluster
from rigfarm.farm.cluster.seats import Appetite
from rigfarm.farm.pool import MOST_WORKERS, Pool, pool_size

if TYPE_CHECKING:
    # The workers are started before anything heavy is imported.
    from rigfarm.farm.job import Job
    from rigfarm.registry import Registry

log = logging.getLogger(__name__)


def start_crew(workers: int | None, ray: str | None, episodes: int, *, spare: bool) -> Pool | Cluster:
    """By default a worker for each core. There is none beyond the episodes but the `spare`."""
    size = min(pool_size(MOST_WORKERS if workers is None and ray is not None else workers, episodes), episodes + spare)
    return Pool(size) if ray is None else Cluster(ray, size)


def fit_crew(crew: Pool | Cluster, job: "Job", registry: "Registry", asked: int | None, out: Path) -> None:
    """Get the GPUs that the renderer uses, or keep no more workers than this machine can hold its model for."""
    from rigfarm.farm.manifest import Manifest
    from rigfarm.farm.store import require_claimable
    from rigfarm.protocols import Accelerated, Heavy

    renderer = job.renderer_in(registry) if job.renderer else None
    if isinstance(crew, Cluster):
        # The wait may be long, above all if another run on this very folder holds the cluster.
        require_claimable(out, Manifest.of(job))
        crew.man(Appetite(renderer.gpus() if isinstance(renderer, Accelerated) else 0.0, isinstance(renderer, Heavy)))
    elif isinstance(renderer, Heavy):
        most = max(renderer.most_workers(), 1)
        if asked and most < crew.size:
            log.warning("The renderer holds a model in each worker, so only %d can work here.", most)
        crew.limit(most)
