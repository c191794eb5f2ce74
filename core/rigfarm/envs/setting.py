"""From an environment's options to the job that a farm would run."""

from os import PathLike
from pathlib import Path
from typing import TypedDict

from rigfarm.errors import InputError, suggest
from rigfarm.farm.job import Job
from rigfarm.farm.order import NO_RENDERER, equipped, order_job
from rigfarm.farm.origin import job_in
from rigfarm.farm.store import Farm
from rigfarm.model import attempt_seed
from rigfarm.optics import parse_look
from rigfarm.registry import Registry

Where = str | PathLike[str]


class Options(TypedDict, total=False):
    """Those of `rigfarm.api.run`. Give `task` and `rig`, or `farm`."""

    task: Where
    rig: Where
    scene: Where | None
    size: tuple[int, int] | None
    instruction: str | None
    farm: Where
    """In place of all the above: what this farm was made from. It also sets the defaults of the next three."""
    sim: str | None
    renderer: str | None
    """With `"none"`, observations hold no images."""
    look: str | None
    draw_every: int
    """Draw new images at every n-th step only, and repeat them between, for a policy that acts in chunks of n."""
    end_on_success: bool
    """If false, an episode goes on until `finish` is called or its time is up."""


_FIXED_BY_FARM = ("task", "rig", "scene", "size", "instruction")


def job_of(registry: Registry, options: Options) -> tuple[Job, Farm | None]:
    """The job, and the farm that it came from. Raises `InputError` for options that cannot be used."""
    for name in options:
        if name not in Options.__annotations__:
            raise InputError(f'no option "{name}". {suggest(name, Options.__annotations__)}')
    if "farm" in options:
        farm = Farm.open(Path(options["farm"]))
        return _changed(registry, job_in(farm), options), farm
    if "task" not in options or "rig" not in options:
        raise InputError("An environment needs `task` and `rig`, or else `farm`.")
    task, rig, scene = options["task"], options["rig"], options.get("scene")
    job = order_job(
        registry,
        task=task if isinstance(task, str) else Path(task),
        rig=rig if isinstance(rig, str) else Path(rig),
        scene=None if scene is None else Path(scene),
        simulator=options.get("sim"),
        renderer=options.get("renderer"),
        look=options.get("look"),
        size=options.get("size"),
        seed=0,
        instruction=options.get("instruction"),
    )
    return job, None


def _changed(registry: Registry, job: Job, options: Options) -> Job:
    if fixed := [name for name in _FIXED_BY_FARM if options.get(name) is not None]:
        raise InputError(f"`farm` sets {', '.join(fixed)} already. With it you may give sim, renderer and look.")
    renderer, look = options.get("renderer") or job.renderer or NO_RENDERER, options.get("look")
    changed = job.but(
        simulator=registry.simulators[options.get("sim") or job.simulator].name,
        renderer=None if renderer == NO_RENDERER else registry.renderers[renderer].name,
        look=job.look if look is None else parse_look(look, job.scene),
    )
    if (changed.renderer, changed.look) == (job.renderer, job.look):
        return changed
    changed = changed.but(contract={}, look=changed.look or parse_look(None, job.scene))
    return equipped(registry, changed, {}, lambda: changed.model(attempt_seed(job.seed, 0)))
