"""From the names and paths that a user gives to a Job, refusing what could only fail later."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath

from rigfarm.author.certify.certificate import changes_since
from rigfarm.errors import InputError, RigfarmError, suggest
from rigfarm.farm.job import MOST_REDRAWS, File, Job
from rigfarm.model import EpisodeModel, Rig, Scene, Task, attempt_seed, validate
from rigfarm.model.camera import MAX_PIXELS_A_SIDE
from rigfarm.optics import check_look, parse_look
from rigfarm.protocols import Chunked, Commission, Configurable
from rigfarm.registry import Registry
from rigfarm.simulate import load_task
from rigfarm.simulate.binding import bound

log = logging.getLogger(__name__)

NO_RENDERER = "none"
_SMALLEST_SIDE = 16


def order_job(
    registry: Registry,
    *,
    task: str | Path,
    rig: str | Path,
    scene: Path | None,
    simulator: str | None,
    renderer: str | None,
    look: str | None,
    size: tuple[int, int] | None,
    seed: int,
    instruction: str | None,
    settings: Mapping[str, str] | None = None,
    bindings: Mapping[str, str] | None = None,
) -> Job:
    """The job that the options of `rigfarm run` describe. Raises `InputError` for any that cannot be used."""
    check_numbers(size, seed)
    the_task = load_task(folder := registry.task_path(task))
    the_rig = registry.rig(rig)
    the_scene = read_scene(scene) if scene else None
    simulator = registry.simulators[the_rig.defaults.simulator if simulator is None else simulator].name
    for sentence in changes_since(folder, the_task, the_rig, the_scene, simulator):
        log.warning("%s", sentence)
    if instruction is not None:
        the_task = reworded(the_task, instruction)
    if bindings or instruction is not None:
        the_task = bound(the_task, the_scene, bindings or {}, instruction)
    the_look = parse_look(look, the_scene)
    renderer = renderer_named(registry, the_rig.defaults.renderer if renderer is None else renderer)
    job = Job(
        rig=the_rig,
        scene=the_scene,
        task=the_task,
        simulator=simulator,
        renderer=renderer,
        look=the_look if renderer else None,
        size=size,
        seed=seed,
    )
    return equipped(registry, job, settings or {}, lambda: job.model(attempt_seed(seed, 0)))


def equipped(registry: Registry, job: Job, settings: Mapping[str, str], sample: Callable[[], EpisodeModel]) -> Job:
    """The job with its renderer's contract. `sample` gives one of its episodes."""
    renderer = registry.renderers[job.renderer] if job.renderer else None
    if renderer and job.look:
        objects = [word for name, spec in job.task.objects.items() for word in (name, getattr(spec, "kind", ""))]
        check_look(job.look, renderer.name, any_text=isinstance(renderer, Chunked), objects=objects)
    if not isinstance(renderer, Configurable):
        if settings:
            raise InputError(f'--set: the renderer "{job.renderer or NO_RENDERER}" has no settings.')
        return job
    assert job.look
    model = sample()
    require_cameras(model.rig)
    files = renderer.contract(settings, Commission(sample=model, scene=job.scene, look=job.look))
    for name in files:
        if not name or (path := PurePosixPath(name)).is_absolute() or ".." in path.parts or "\\" in name:
            raise RigfarmError(f'The renderer "{job.renderer}" names a file outside its contract\'s folder: "{name}".')
    return job.but(contract={name: File.of(content) for name, content in files.items()})


def supervised(job: Job, reviewed: bool, redraws: int | None) -> Job:
    """The job with the options of its checks."""
    if reviewed and job.renderer is None:
        raise InputError(f"--agent: with --renderer {NO_RENDERER} there are no pictures to review.")
    if redraws is not None and not 0 <= redraws <= MOST_REDRAWS:
        raise InputError(f"--redraws: {redraws} is not from 0 to {MOST_REDRAWS}.")
    return job.but(reviewed=reviewed, redraws=job.redraws if redraws is None else redraws)


def require_cameras(rig: Rig) -> None:
    """Raise `InputError` for a rig that cannot be filmed."""
    if not rig.cameras:
        raise InputError(f'The rig "{rig.name}" has no cameras. Add one, give --scene, or give --renderer none.')
    for name, camera in rig.cameras.items():
        if camera.width % 2 or camera.height % 2:
            problem = f'The camera "{name}" is {camera.width}x{camera.height}, and video needs even sides'
            raise InputError(f"{problem}. Give --size {camera.width // 2 * 2}x{camera.height // 2 * 2}.")


def read_scene(path: Path) -> Scene:
    """The scene of `--scene`."""
    # Calibration's libraries are slow to import, and a run with no scene needs none.
    from rigfarm.ground import load_scene

    return load_scene(path)


def check_numbers(size: tuple[int, int] | None, seed: int) -> None:
    """Refuse a size or a seed that cannot be used."""
    if not 0 <= seed < 1 << 63:
        raise InputError(f"--seed: {seed} is not a whole number from 0 up to 2^63.")
    if size and not all(_SMALLEST_SIDE <= side <= MAX_PIXELS_A_SIDE and side % 2 == 0 for side in size):
        limits = f"{_SMALLEST_SIDE} to {MAX_PIXELS_A_SIDE}"
        raise InputError(f"--size: {size[0]}x{size[1]}: video needs an even width and height, from {limits}.")


def reworded(task: Task, text: str) -> Task:
    """The task with the sentence of `--instruction`."""
    if not text.strip():
        raise InputError("--instruction: it is empty. Leave it out to keep the task's own.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError("--instruction: not UTF-8 text.") from None
    return validate(Task, dict(task) | {"instruction": text, "axes": task.axes.but(wording=None)}, "--instruction")


def renderer_named(registry: Registry, name: str) -> str | None:
    """The name as a job holds it."""
    choices = [*sorted(registry.renderers), NO_RENDERER]
    if name not in choices:
        raise InputError(f'no renderer "{name}". {suggest(name, choices)}')
    return None if name == NO_RENDERER else name
