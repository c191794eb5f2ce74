"""From the options of `rigfarm render` to a Job: another farm's, with other pictures."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError
from rigfarm.farm.job import Job, Origin
from rigfarm.farm.order import (
    NO_RENDERER,
    check_numbers,
    equipped,
    read_scene,
    renderer_named,
    require_cameras,
    reworded,
)
from rigfarm.farm.origin import Rollouts
from rigfarm.model import Camera, Rig, Scene
from rigfarm.optics import parse_look
from rigfarm.registry import Registry

SAME_METRES, SAME_RADIANS, SAME_SHARE = 0.002, 0.002, 0.002
"""Two cameras within these show a thing within a pixel or two of the same place."""
SAME_HEIGHT = 0.005


def reorder_job(
    registry: Registry,
    rollouts: Rollouts,
    *,
    scene: Path | None,
    renderer: str | None,
    look: str | None,
    size: tuple[int, int] | None,
    seed: int | None,
    instruction: str | None,
    settings: Mapping[str, str],
) -> Job:
    """What is not given stays as it was, but for the renderer's settings. Raises `InputError`."""
    was = rollouts.job
    check_numbers(size, seed or 0)
    if renderer == NO_RENDERER:
        raise InputError(f'--renderer: "{NO_RENDERER}" would draw nothing. Choices: {", ".join(registry.renderers)}.')
    the_scene = was.scene if scene is None else _agreeing(read_scene(scene), rollouts, scene)
    keeps_look = look is None and was.look is not None and (scene is None or was.scene is not None)
    origin = was.origin or Origin(job=was.digest(), look_seed=was.seed)
    job = was.but(
        scene=the_scene,
        task=was.task if instruction is None else reworded(was.task, instruction),
        renderer=renderer_named(registry, renderer or was.renderer or was.rig.defaults.renderer),
        look=was.look if keeps_look else parse_look(look, the_scene),
        size=size or was.size,
        contract={},
        origin=origin.but(
            look_seed=origin.look_seed if seed is None else seed, instruction=instruction or origin.instruction
        ),
    )
    if job.renderer is None:
        raise InputError(f"--renderer: the rig names none. Choices: {', '.join(registry.renderers)}.")
    require_cameras(job.sized(rollouts.sample).rig)
    return equipped(registry, job, settings, lambda: job.sized(rollouts.sample))


def _agreeing(scene: Scene, rollouts: Rollouts, path: Path) -> Scene:
    """The scene, if its photographs were taken from where the rollouts are seen."""
    if problem := _disagreement(scene, rollouts.job.scene or rollouts.sample.rig):
        raise InputError(
            f"--scene: {path} is not the workcell of {rollouts.farm.root}: {problem}. Rollouts keep their cameras and "
            "their table, so make new ones with `rigfarm run --scene`."
        )
    return scene


def _disagreement(scene: Scene, was: Scene | Rig) -> str | None:
    cameras: Mapping[str, Camera] = was.cameras
    if not scene.cameras.keys() & cameras.keys():
        return f"it has none of the cameras {', '.join(cameras)}"
    for name, camera in scene.cameras.items():
        if name in cameras and not _same_view(camera, cameras[name]):
            return f'its camera "{name}" stands elsewhere or has another lens'
    if abs(gap := scene.table.height - was.table.height) > SAME_HEIGHT:
        return f"its table is {abs(gap) * 1000:.0f} mm {'higher' if gap > 0 else 'lower'}"
    return None


def _same_view(one: Camera, other: Camera) -> bool:
    pose = np.abs(np.subtract(one.parent_from_camera, other.parent_from_camera))
    lens = np.abs(np.subtract(one.resized(other.width, other.height).K, other.K)).max() / other.width
    bends = [np.pad(each.distortion, (0, 8 - len(each.distortion))) for each in (one, other)]
    near = pose[:3, 3].max() <= SAME_METRES and pose[:3, :3].max() <= SAME_RADIANS and lens <= SAME_SHARE
    return bool(one.parent == other.parent and near and np.allclose(bends[0], bends[1], atol=0.01))
