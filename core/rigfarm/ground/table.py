"""A table where the pictures show none: under the bases, and on to where the arms reach and the cameras see."""

from collections.abc import Sequence

import numpy as np

from rigfarm.model import (
    Array,
    Camera,
    Floats,
    Provenance,
    Rig,
    SceneTable,
    apply,
    forward_kinematics,
    invert,
    joints_of,
    rotation_about,
    transform,
)

NEAREST, FARTHEST = 0.3, 0.75
"""The shares of an arm's reach between which it works."""
SECTORS = (np.radians(50), np.radians(100), np.pi)
"""How far to each side of the rig's workspace to look for room that a camera sees; the narrowest first."""
ENOUGH = 0.07
"""The room that a task needs, in squares of the reach."""
BORDER = 0.14
GRID = 0.025
REACH_SAMPLES = 60


def assume_table(rig: Rig, cameras: Sequence[Camera], height: float | None = None) -> tuple[SceneTable, bool]:
    """The table, and whether the fixed cameras see enough of it to lay out a task. `height` is a known one."""
    world_from = forward_kinematics(rig.links, rig.home())
    bases = np.array([world_from[arm.base] for arm in rig.arms])
    standing = bases[bases[:, 2, 2] > 0.95, 2, 3]
    from_rig = bool(rig.table.height) or not len(standing)
    if height is None:
        height = rig.table.height if from_rig else float(standing.min())
    world_from_table = transform((0, 0, height), rotation_about((0, 0, 1), rig.table.yaw))
    feet, reach = apply(invert(world_from_table), bases[:, :3, 3])[:, :2], reach_of(rig)
    ahead = apply(invert(world_from_table), (*rig.workspace.centre, height))[:2] - feet.mean(axis=0)
    points, aside = _within_reach(feet, reach, ahead)
    places = apply(world_from_table, np.pad(points, ((0, 0), (0, 1))))
    seen = np.any([np.zeros(len(points), bool), *(_sees(camera, places, height) for camera in cameras)], axis=0)
    rooms = [seen & (aside <= sector) for sector in SECTORS]
    room = next((each for each in rooms if each.sum() * GRID**2 >= ENOUGH), None)
    covered = np.concatenate([feet, points[aside <= SECTORS[0] if room is None else room]])
    low, high = covered.min(axis=0) - BORDER * reach, covered.max(axis=0) + BORDER * reach
    origin = "The rig's." if from_rig else "That of the robot's base."
    extent = Provenance(
        label="assumed", note="Under the robot, and as far as it reaches" + ("." if room is None else " in view.")
    )
    table = SceneTable(
        height=round(height, 4),
        centre=apply(world_from_table, (*(low + high) / 2, 0))[:2].round(3).tolist(),
        size=(high - low).round(3).tolist(),
        yaw=rig.table.yaw,
        friction=rig.table.friction,
        provenance={
            "height": Provenance(label="assumed", note=origin),
            "centre": extent,
            "size": extent,
            "yaw": Provenance(label="assumed", note="The rig's."),
            "friction": Provenance(label="assumed", note="The rig's."),
        },
    )
    return table, room is not None


def reach_of(rig: Rig) -> float:
    """About the farthest that a tool gets from its base, along the table."""
    rng, joints, farthest = np.random.default_rng(0), joints_of(rig.links), 0.1
    for _ in range(REACH_SAMPLES):
        drawn = {name: rng.uniform(joints[name].lower, joints[name].upper) for arm in rig.arms for name in arm.joints}
        world_from = forward_kinematics(rig.links, drawn)
        for arm in rig.arms:
            tool = world_from[arm.tool.link] @ arm.tool.pose.matrix
            farthest = max(farthest, float(np.linalg.norm((tool - world_from[arm.base])[:2, 3])))
    return farthest


def _within_reach(feet: Floats, reach: float, ahead: Floats) -> tuple[Floats, Floats]:
    """A grid of the places where an arm works, and the angle of each from `ahead`, seen from the nearest base."""
    low, high = feet.min(axis=0) - reach, feet.max(axis=0) + reach
    steps = np.minimum((high - low) / (GRID * reach), 400).astype(int)
    grid = np.dstack(np.meshgrid(*map(np.linspace, low, high, steps))).reshape(-1, 2)
    offsets = (grid[:, None] - feet) @ (1, 1j)
    nearest = offsets[np.arange(len(grid)), np.abs(offsets).argmin(axis=1)]
    within = (np.abs(nearest) >= NEAREST * reach) & (np.abs(nearest) <= FARTHEST * reach)
    return grid[within], np.abs(np.angle(nearest[within] * np.conj(complex(*ahead) or 1)))


def _sees(camera: Camera, places: Floats, height: float) -> Array:
    world_from_camera = np.array(camera.parent_from_camera)
    above = world_from_camera[2, 3] > height
    return camera.sees(apply(invert(world_from_camera), places), margin=0.03).astype(bool) & above
