"""The pictures from which a model takes the look. One that shows other objects, or a later state, gets them drawn."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from rigfarm.model import Array, EpisodeModel, Item, Reference, Rollout, Scene, SceneObject, joints_of
from rigfarm.optics import Appearance
from rigfarm_renderers.video.canvas import Canvas, resized
from rigfarm_renderers.video.stills import still_at

SIZE_RATIO = 1.3
"""Within which an object of another kind may be the one that was photographed."""
POSE_WEIGHT = 2.0
"""How much the joints' mean difference, as a share of their ranges, counts beside that in progress."""


def shows_the_task(scene: Scene, model: EpisodeModel) -> bool:
    """Whether everything on the Scene's table is one of the task's objects."""
    if not scene.objects or len(scene.objects) > len(model.objects):
        return not scene.objects
    alike = np.array([[_alike(real, item) for item in model.objects] for real in scene.objects])
    return bool(alike[linear_sum_assignment(alike, maximize=True)].all())


def _alike(real: SceneObject, item: Item) -> bool:
    if real.name == item.name or real.kind == item.kind:
        return True
    ratios = np.sort(real.size) / np.maximum(np.sort(np.ptp(item.corners, axis=0)), 1e-4)
    return bool(np.abs(np.log(ratios)).max() < np.log(SIZE_RATIO))


def matching(moments: Sequence[Reference], rollout: Rollout, step: int) -> Reference | None:
    """The moment that is nearest to a step in progress and in the robot's pose, of those that are not later."""
    progress = step / max(rollout.steps - 1, 1)
    joints = joints_of(rollout.model.links).values()

    def distance(moment: Reference) -> float:
        gaps = [
            abs(moment.positions[joint.name] - position) / np.clip(joint.upper - joint.lower, 1e-6, 2 * np.pi)
            for joint, position in zip(joints, rollout.trace.qpos[step], strict=True)
            if joint.name in moment.positions
        ]
        return progress - moment.progress + POSE_WEIGHT * float(np.mean(gaps or [0]))

    return min((each for each in moments if each.progress <= progress), key=distance, default=None)


def workcell_at(
    moments: Sequence[Reference], rollout: Rollout, appearance: Appearance, steps: range
) -> dict[str, Array]:
    """By camera: a real frame, or else the chunk's first step drawn under the look, over the plate if there is one."""
    as_photographed = appearance.look in ("real", "plain")
    moment = matching(moments, rollout, steps[len(steps) // 2]) if as_photographed else None
    real = {name: image.pixels for name, image in moment.images.items()} if moment else {}
    others = {name: camera for name, camera in appearance.cameras.items() if name not in real}
    return real | (still_at(rollout, appearance.but(cameras=others), steps[0]) if others else {})


def references_on(canvas: Canvas, workcell: Mapping[str, Array], robot: Array | None) -> list[Array]:
    """At the canvas's size, since a pipeline would shrink them without smoothing."""
    if robot is None:
        return [canvas.join(workcell)]
    scale = min(canvas.height / robot.shape[0], canvas.width / robot.shape[1])
    height, width = (max(int(side * scale), 1) for side in robot.shape[:2])
    sheet = np.full((canvas.height, canvas.width, 3), 255, np.uint8)
    top, left = (canvas.height - height) // 2, (canvas.width - width) // 2
    sheet[top : top + height, left : left + width] = resized(robot, width, height)
    return [canvas.join(workcell), sheet]
