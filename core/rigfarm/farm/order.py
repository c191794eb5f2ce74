"""From the names and paths that a user gives to a Job, refusing what could only fail later."""

from collections.abc import Mapping
from pathlib import Path

from rigfarm.errors import InputError, suggest
from rigfarm.farm.job import Job
from rigfarm.ground import load_scene
from rigfarm.model import Camera, attempt_seed
from rigfarm.model.camera import MAX_PIXELS_A_SIDE
from rigfarm.optics import parse_look
from rigfarm.registry import Registry
from rigfarm.simulate import check_expert, load_task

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
    check_expert(the_task)
    the_rig = registry.rig(rig)
    the_scene = load_scene(scene) if scene else None
    the_look = parse_look(look, the_scene)
    renderer = _renderer(registry, the_rig.defaults.renderer if renderer is None else renderer)
    job = Job(
        rig=the_rig,
        scene=the_scene,
        task=the_task if instruction is None else the_task.but(instruction=_instruction(instruction)),
        simulator=registry.simulators[the_rig.defaults.simulator if simulator is None else simulator].name,
        renderer=renderer,
        look=the_look if renderer else None,
        size=size,
        seed=seed,
    )
    # Resolving is also what finds out that this rig cannot do this task at all.
    cameras = job.model(attempt_seed(seed, 0)).rig.cameras
    if renderer:
        _check_cameras(cameras, rig)
    return job


def _check_numbers(size: tuple[int, int] | None, seed: int) -> None:
    if not 0 <= seed < 1 << 63:
        raise InputError(f"--seed: {seed} is not a whole number from 0 up to 2^63.")
    if size and not all(_SMALLEST_SIDE <= side <= MAX_PIXELS_A_SIDE and side % 2 == 0 for side in size):
        limits = f"{_SMALLEST_SIDE} to {MAX_PIXELS_A_SIDE}"
        raise InputError(f"--size: {size[0]}x{size[1]}: video needs an even width and height, from {limits}.")


def _instruction(text: str) -> str:
    if not text.strip():
        raise InputError("--instruction: it is empty. Leave it out to keep the task's own.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError("--instruction: not UTF-8 text.") from None
    return text


def _renderer(registry: Registry, name: str) -> str | None:
    choices = [*sorted(registry.renderers), NO_RENDERER]
    if name not in choices:
        raise InputError(f'no renderer "{name}". {suggest(name, choices)}')
    return None if name == NO_RENDERER else name


def _check_cameras(cameras: Mapping[str, Camera], rig: str | Path) -> None:
    if not cameras:
        raise InputError(f"{rig}: cameras: there are none. Add one, give --scene, or give --renderer {NO_RENDERER}.")
    for name, camera in cameras.items():
        if camera.width % 2 or camera.height % 2:
            even = f"{camera.width // 2 * 2}x{camera.height // 2 * 2}"
            problem = f'the camera "{name}" is {camera.width}x{camera.height}, and video needs even sides'
            raise InputError(f"{problem}. Give --size {even}.")
