"""From the names and paths that a user gives to a Job, refusing what could only fail later."""

from pathlib import Path

from rigfarm.errors import InputError, suggest
from rigfarm.farm.job import Job
from rigfarm.model import Scene, Task, validate
from rigfarm.model.camera import MAX_PIXELS_A_SIDE
from rigfarm.optics import parse_look
from rigfarm.registry import Registry
from rigfarm.simulate import load_task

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
) -> Job:
    """The job that the options of `rigfarm run` describe. Raises `InputError` for any that cannot be used."""
    _check_numbers(size, seed)
    the_task = load_task(registry.task_path(task))
    the_rig = registry.rig(rig)
    the_scene = _scene(scene) if scene else None
    the_look = parse_look(look, the_scene)
    renderer = _renderer(registry, the_rig.defaults.renderer if renderer is None else renderer)
    return Job(
        rig=the_rig,
        scene=the_scene,
        task=the_task if instruction is None else _reworded(the_task, instruction),
        simulator=registry.simulators[the_rig.defaults.simulator if simulator is None else simulator].name,
        renderer=renderer,
        look=the_look if renderer else None,
        size=size,
        seed=seed,
    )


def _scene(path: Path) -> Scene:
    # Calibration's libraries are slow to import, and a run with no scene needs none.
    from rigfarm.ground import load_scene

    return load_scene(path)


def _check_numbers(size: tuple[int, int] | None, seed: int) -> None:
    if not 0 <= seed < 1 << 63:
        raise InputError(f"--seed: {seed} is not a whole number from 0 up to 2^63.")
    if size and not all(_SMALLEST_SIDE <= side <= MAX_PIXELS_A_SIDE and side % 2 == 0 for side in size):
        limits = f"{_SMALLEST_SIDE} to {MAX_PIXELS_A_SIDE}"
        raise InputError(f"--size: {size[0]}x{size[1]}: video needs an even width and height, from {limits}.")


def _reworded(task: Task, text: str) -> Task:
    if not text.strip():
        raise InputError("--instruction: it is empty. Leave it out to keep the task's own.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError("--instruction: not UTF-8 text.") from None
    return validate(Task, dict(task) | {"instruction": text, "axes": task.axes.but(wording=None)}, "--instruction")


def _renderer(registry: Registry, name: str) -> str | None:
    choices = [*sorted(registry.renderers), NO_RENDERER]
    if name not in choices:
        raise InputError(f'no renderer "{name}". {suggest(name, choices)}')
    return None if name == NO_RENDERER else name
