"""Probes that need no physics."""

from collections.abc import Iterator

import numpy as np

from rigfarm.author.probes.outcome import Finding
from rigfarm.model import Camera, EpisodeModel, Floats, Rig, apply, invert, rotation_about
from rigfarm.motion import Stage
from rigfarm.optics import Shapes
from rigfarm.simulate.reach import ReachMap

SPAN = 0.07
"""Metres either way from the middle of the workspace: an object's range in the built-in tasks."""
LEAST_REACHED, LEAST_SEEN = 0.9, 0.6
MOST_BLOCKED = 0.7


def workspace_points(rig: Rig) -> Floats:
    """A grid just above the table."""
    grid = np.array([(x, y, 0) for x in np.linspace(-SPAN, SPAN, 5) for y in np.linspace(-SPAN, SPAN, 5)])
    return grid @ rotation_about((0, 0, 1), rig.workspace.yaw).T + (*rig.workspace.centre, rig.table.height + 0.02)


def self_collision(empty: EpisodeModel) -> Iterator[Finding]:
    """At home, no arm touches itself, another arm or the table."""
    stage = Stage(empty)
    for name in stage.arms:
        touching = stage.hit(name, 0.002)
        fields = "`table.height`" if touching and touching.endswith("table") else f"`arms.{name}.excluded`"
        remedy = f"Change `arms.{name}.home`, or {fields} if the real ones do not touch."
        yield Finding(not touching, f"{touching} touch at home" if touching else f"{name} is clear", remedy)


def reach(empty: EpisodeModel) -> Iterator[Finding]:
    """The workspace is on the table, and some arm can pick and lift all over it."""
    rig, points = empty.rig, workspace_points(empty.rig)
    on_table = (np.abs(apply(invert(rig.table.link().pose.matrix), points)[:, :2]) < np.divide(rig.table.size, 2)).all()
    if not on_table:
        yield Finding(False, "The workspace is not all on the table", "Change `workspace.centre` or `table.centre`.")
    share = float(ReachMap(rig, grasp_height=0.035, carry_height=0.06).covers(points[:, :2]).mean())
    remedy = "Change `workspace.centre`, `table.height`, or an arm's `base` or `home`."
    yield Finding(share >= LEAST_REACHED, f"{share:.0%} of the workspace is within reach", remedy)


def cameras(empty: EpisodeModel) -> Iterator[Finding]:
    """Fixed cameras see the workspace past the waiting robot, and those on an arm see the grasp point."""
    rig, stage, shapes = empty.rig, Stage(empty), Shapes(empty.links, detail=0.002)
    if not rig.cameras:
        yield Finding(False, "The rig has no camera", "Add one under `cameras`.")
    for name, camera in rig.cameras.items():
        world_from_parent = np.eye(4) if camera.fixed else stage.pose_of(camera.parent)
        world_from_camera = world_from_parent @ camera.parent_from_camera
        depth, links = shapes.draw(stage.poses, camera, world_from_camera)
        remedy = f"Change `cameras.{name}.xyz`, or where it points."
        arm = next((arm for arm, own in stage.arm_links.items() if stage.index.get(camera.parent) in own), None)
        if arm is None:
            share = _visible(camera, depth, apply(invert(world_from_camera), workspace_points(rig))).mean()
            yield Finding(bool(share >= LEAST_SEEN), f"{name} sees {share:.0%} of the workspace", remedy)
            continue
        ahead = apply(invert(world_from_camera) @ stage.tool(arm), [(0, 0, 0.02 * step) for step in range(6)])
        blocked = float(np.isin(links, stage.arm_links[arm]).mean())
        sees = bool(_visible(camera, depth, ahead).any())
        measured = f"{name} {'sees' if sees else 'does not see'} the grasp point, with {blocked:.0%} hidden by its arm"
        yield Finding(sees and blocked <= MOST_BLOCKED, measured, remedy)


def _visible(camera: Camera, depth: Floats, points: Floats) -> Floats:
    seen = camera.sees(points, margin=0.002).astype(bool)
    pixels = (points[seen] @ np.transpose(camera.K) / points[seen, 2:]).astype(int)
    seen[seen] = depth[pixels[:, 1], pixels[:, 0]] > points[seen, 2] - 0.005
    return seen.astype(float)
