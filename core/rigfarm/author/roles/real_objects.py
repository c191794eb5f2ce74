"""A scene's objects for an agent: on the recording's frames, and as lines of a `task.yaml`."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import yaml

from rigfarm.author.certify.bench import IDLE_EXPERT
from rigfarm.author.harness.role import Said, quoted
from rigfarm.author.roles.frames import labelled
from rigfarm.author.roles.narration import figures, seen_from
from rigfarm.errors import InputError
from rigfarm.model import Array, Floats, Goal, ImagePart, Rig, Scene, SceneObject, Task, apply, invert, rotation_about
from rigfarm.model.camera import Camera
from rigfarm.model.goal.carrying import Unmoved
from rigfarm.model.likeness import LIBRARY
from rigfarm.simulate.binding import bound
from rigfarm.simulate.resolution import in_scene
from rigfarm.verify.review.sheets import captioned, grid, resized

WIDTH, MOST_CAMERAS, MOST_MOMENTS = 800, 3, 6
OUTLINE = (255, 235, 0)


def real_objects(rig: Rig, scene: Scene) -> Said:
    """For the contract writer."""
    if scene.objects:
        yield "\nThese objects stand on the real table. Each line is data, and fit for `objects` as it is:"
        yield from (f"  {line}" for line in _lines(in_scene(rig, scene), scene))
    else:
        yield "\nThe task is for a real table, on which no objects were found."
    for name in filmed_by(scene)[:1]:
        yield from (
            f"The real table, from the camera {quoted(name)}:",
            ImagePart.of(marked(scene, name, scene.objects)),
        )


def filmed_by(scene: Scene) -> list[str]:
    """The cameras that have frames of the recording, fixed ones first."""
    names = [name for name in scene.cameras if scene.references and name in scene.references[0].images]
    return sorted(names, key=lambda name: not scene.cameras[name].fixed)[:MOST_CAMERAS]


def shown_camera(scene: Scene, name: str) -> Camera:
    """At the size at which its pictures are shown."""
    camera = scene.cameras[name].camera()
    return camera.resized(WIDTH, max(round(WIDTH * camera.height / camera.width), 16))


def marked(scene: Scene, name: str, objects: Sequence[SceneObject], moment: int = 0) -> Array:
    """A frame with its pixels counted along the edges and, for a fixed camera, each object's footprint and top."""
    camera = shown_camera(scene, name)
    pixels = resized(np.ascontiguousarray(scene.references[moment].images[name].pixels), (camera.width, camera.height))
    pixels = pixels.copy()
    for x, y in (*((x, 0) for x in range(100, WIDTH, 100)), *((0, y) for y in range(100, camera.height, 100))):
        labelled(pixels, str(x or y), (x, y + 4))
    for thing in objects if camera.fixed else ():
        corners = apply(invert(np.array(camera.parent_from_camera)), _corners(thing))
        if (corners[:, 2] > 0.01).all():
            lens = np.array(camera.K), np.array(camera.distortion or (0.0,) * 4)
            points = cv2.projectPoints(corners, np.zeros(3), np.zeros(3), *lens)[0].clip(-1e4, 1e4)
            cv2.polylines(
                pixels, list(points.reshape(2, -1, 2).round().astype(np.int32)), True, OUTLINE, 1, cv2.LINE_AA
            )
            labelled(pixels, thing.name, (points[..., 0].mean(), points[..., 1].max() + 16))
    return pixels


def course(scene: Scene, name: str) -> Array:
    """A camera's frames from the first to the last, small."""
    camera, having = shown_camera(scene, name), [i for i, each in enumerate(scene.references) if name in each.images]
    chosen = sorted({having[index] for index in np.linspace(0, len(having) - 1, MOST_MOMENTS).round().astype(int)})
    size = (camera.width * 2 // 5, camera.height * 2 // 5)
    frames = [captioned(resized(scene.references[i].images[name].pixels, size), f"moment {i}") for i in chosen]
    return grid(frames, columns=3)


def _corners(thing: SceneObject) -> Floats:
    turns = np.arange(16) * np.pi / 8
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    outline = np.column_stack([np.cos(turns), np.sin(turns)]) if thing.yaw is None else square
    flat = outline * thing.size[:2] / 2 @ rotation_about((0, 0, 1), thing.yaw or 0)[:2, :2].T
    return np.concatenate([np.insert(flat, 2, z, axis=1) for z in (0, thing.size[2])]) + thing.position


def _lines(rig: Rig, scene: Scene) -> Iterator[str]:
    for thing in scene.objects:
        goal, objects = Goal(version=1, all=(Unmoved(object="it"),)), {"it": LIBRARY[thing.kind]()}
        alone = Task(version=1, name="", instruction="it", objects=objects, goal=goal, expert=IDLE_EXPERT)
        at = seen_from(rig.workspace, thing.position, rig)[:2].round(3).tolist()
        try:
            real = bound(alone, scene, {"it": thing.name}, "it")
        except InputError:
            yield f"# {quoted(thing.name)} at {at} is {figures(thing.size)} m, which no {thing.kind} can be."
            continue
        fields = {"kind": thing.kind, **real.objects["it"].model_dump(mode="json", exclude_defaults=True), "at": at}
        if (yaw := real.places["it"].yaw) is not None:
            fields["yaw"] = round(float(np.remainder(yaw - rig.workspace.yaw + np.pi / 2, np.pi) - np.pi / 2), 2)
        line = yaml.safe_dump(fields, default_flow_style=True, sort_keys=False, width=1000).strip()
        spread = f"  # it stood within ±{max(thing.spread[:2]):.2f} m of there" if thing.spread else ""
        yield f"{quoted(thing.name)}: {line}{spread}"
