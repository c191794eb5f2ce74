"""The one place where a rig, a scene, a task and a seed become an episode."""

from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy.spatial import ConvexHull

from rigfarm.errors import InputError
from rigfarm.model import (
    WORLD,
    EpisodeModel,
    Floats,
    Item,
    Pose,
    Rig,
    Scene,
    Task,
    apply,
    forward_kinematics,
    random_stream,
    rotation_about,
)
from rigfarm.model.objects import ObjectSpec
from rigfarm.simulate.site import Site, find_site

MOST_DRAWS = 1000


def resolve(rig: Rig, scene: Scene | None, task: Task, seed: int) -> EpisodeModel:
    """The episode of an attempt's seed. Raises `InputError` where no seed could give one."""
    if not any(arm.grip for arm in rig.arms):
        raise InputError(f'The rig "{rig.name}" has no gripper, so it cannot do "{task.name}". It can be calibrated.')
    rig = in_scene(rig, scene) if scene else rig
    items = [_built(spec, name) for name, spec in task.objects.items()]
    objects = _draw(task, items, find_site(rig, task, items), rig.table.height, random_stream(seed, "layout"))
    return EpisodeModel(rig=rig, objects=objects, instruction=task.instruction, time_limit=task.time_limit)


def in_scene(rig: Rig, scene: Scene) -> Rig:
    """A rig with the Scene's table and cameras. Of its own cameras, the real ones that ride on an arm stay."""
    links = {WORLD, *(link.name for link in rig.links)}
    for name, camera in scene.cameras.items():
        if camera.parent not in links:
            problem = f'the rig "{rig.name}" has no link "{camera.parent}"'
            raise InputError(f"scene.json: cameras.{name}.parent: {problem}. Use the rig that it was calibrated with.")
    riding = {name: each for name, each in rig.cameras.items() if not each.fixed and name not in rig.placeholders}
    real = {name: camera.camera() for name, camera in scene.cameras.items()}
    cameras = real | {name: camera for name, camera in riding.items() if name not in real}
    return rig.but(cameras=cameras, placeholders=(), table=scene.table.table())


@lru_cache(maxsize=256)
def _built(spec: ObjectSpec, name: str) -> Item:
    return spec.build(name)


def _draw(task: Task, items: list[Item], site: Site, height: float, random: np.random.Generator) -> tuple[Item, ...]:
    """Only a layout whose objects overlap is drawn again. One that is merely hard counts as an attempt."""
    specs = list(task.objects.values())
    loose = [index for index, spec in enumerate(specs) if not spec.docked]
    spread = np.array([task.variation.xy, task.variation.xy, task.variation.yaw])
    nominal = np.array([(*site.place(spec.at), site.yaw + spec.yaw) for spec in task.objects.values()])
    outlines = [item.corners[ConvexHull(item.corners[:, :2]).vertices] for item in items]
    for _ in range(MOST_DRAWS):
        shifts = random.uniform(-spread, spread, (len(items), 3)) * [[not spec.fixed] for spec in specs]
        drawn = nominal + shifts @ rotation_about((0, 0, 1), site.yaw).T
        poses = [Pose.at((x, y, height), (0, 0, yaw)) for x, y, yaw in drawn]
        footprints = [apply(pose.matrix, outline)[:, :2] for pose, outline in zip(poses, outlines, strict=True)]
        if not any(overlap(a, b) for a, b in combinations([footprints[index] for index in loose], 2)):
            placed = {item.name: item.at(pose) for item, pose in zip(items, poses, strict=True)}
            return tuple(
                _docked(placed[name], placed[to]) if (to := task.objects[name].docked) else placed[name]
                for name in placed
            )
    raise InputError(
        f"{task.name}/task.yaml: objects: they overlap in {MOST_DRAWS} draws running. Move their `at` apart."
    )


def _docked(item: Item, holder: Item) -> Item:
    dock = holder.parts["dock"]
    return item.at(Pose.of(forward_kinematics(holder.links, {})[dock.link] @ dock.pose.matrix))


def overlap(first: Floats, second: Floats) -> bool:
    """Whether two convex polygons (N x 2, in order) share any area: no edge of either separates them."""
    edges = np.concatenate([np.roll(polygon, 1, axis=0) - polygon for polygon in (first, second)])
    a, b = (polygon @ (edges[:, ::-1] * (1, -1)).T for polygon in (first, second))
    return bool(((a.max(axis=0) > b.min(axis=0)) & (b.max(axis=0) > a.min(axis=0))).all())
