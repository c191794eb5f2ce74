"""Paths of commands: straight lines of the tool, and ways round obstacles."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
import pinocchio as pin

from rigfarm.model import Floats, transform
from rigfarm.motion.kinematics import Kinematics, pose_error
from rigfarm.motion.stage import Stage

UP = np.array([0.0, 0.0, 1.0])
CLEARANCES = (0.02, 0.008, 0.002)
"""Metres kept from obstacles in free space: the first that the two ends of a path allow."""
LINE_STEP = 0.012
LARGEST_JOINT_STEP = 0.25
"""Radians between two points of a line, beyond which the arm is flipping through a singularity."""
CHECK_STEP = 0.035
"""Radians between collision checks."""
TREE_STEP, TREE_ROUNDS = 0.4, 250


class NoPlan(Exception):
    """The planner gives up."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause, self.detail = cause, detail


def reach(arm: Kinematics, world_from_tool: Floats, command: Floats) -> Floats | None:
    """`command`, changed to put the tool at a pose. The arm keeps its present posture, or else that of home."""
    for start in (command, arm.home):
        if (joints := arm.solve(world_from_tool, start)) is not None:
            return np.concatenate([joints, command[arm.size :]])
    return None


def line(arm: Kinematics, command: Floats, world_from_goal: Floats) -> Floats | None:
    """The commands that take the tool straight from where `command` puts it to a pose."""
    start = arm.tool(command)
    error = pose_error(start, world_from_goal)
    count = int(max(np.linalg.norm(error[:3]) / LINE_STEP, np.linalg.norm(error[3:]) / 0.1)) + 2
    steps = np.linspace(0, error, count + 1)[1:]
    return follow(arm, command, (transform(start[:3, 3] + by[:3], pin.exp3(by[3:]) @ start[:3, :3]) for by in steps))


def follow(arm: Kinematics, command: Floats, targets: Iterable[Floats]) -> Floats | None:
    """The commands that take the tool on from `command` through poses that are near each other."""
    path = [command]
    for target in targets:
        joints = arm.solve(target, path[-1])
        if joints is None or np.abs(joints - path[-1][: arm.size]).max() > LARGEST_JOINT_STEP:
            return None
        path.append(np.concatenate([joints, command[arm.size :]]))
    return np.array(path)


def shifted(world_from_frame: Floats, by: Floats) -> Floats:
    """A pose moved in the world's axes."""
    return transform(by) @ world_from_frame


def route(stage: Stage, name: str, goal: Floats) -> list[Floats]:
    """Waypoints from an arm's present command to another, joined by straight and free moves of its joints."""
    stage, arm, start = stage.copy(), stage.arms[name], stage.commands[name]

    def obstacle(command: Floats, margin: float) -> str | None:
        stage.put(name, command)
        return stage.hit(name, margin)

    margin = next((m for m in CLEARANCES if not obstacle(start, m) and not obstacle(goal, m)), None)
    if margin is None:
        raise NoPlan("no_path", f"{obstacle(start, CLEARANCES[-1]) or obstacle(goal, CLEARANCES[-1])} would touch")

    def free(a: Floats, b: Floats) -> bool:
        steps = int(np.abs(b - a).max() / CHECK_STEP) + 2
        return not any(obstacle(command, margin) for command in np.linspace(a, b, steps + 1)[1:])

    for waypoints in _detours(arm, start, goal):
        if all(free(a, b) for a, b in pairwise(waypoints)):
            return waypoints
    return _shortened(_grow_trees(arm, start, goal, free), free)


def _detours(arm: Kinematics, start: Floats, goal: Floats) -> Iterator[list[Floats]]:
    """What a person would try: straight there, then over the top, ever higher."""
    yield [start, goal]
    for rise in (0.04, 0.08, 0.14):
        up, middle, down = (
            reach(arm, shifted(arm.tool(command), rise * UP), command) for command in (start, (start + goal) / 2, goal)
        )
        for vias in ([middle], [up], [down], [up, down]):
            if all(via is not None for via in vias):
                yield [start, *(via for via in vias if via is not None), goal]


def _grow_trees(arm: Kinematics, start: Floats, goal: Floats, free: Callable[[Floats, Floats], bool]) -> list[Floats]:
    """RRT-Connect. A branch is the list of commands from its root, and the seed is fixed so that plans repeat."""
    random = np.random.default_rng(0)
    lower, upper = np.minimum(start, goal), np.maximum(start, goal)
    lower[: arm.size] = np.maximum(lower[: arm.size] - 1, arm.lower)
    upper[: arm.size] = np.minimum(upper[: arm.size] + 1, arm.upper)
    trees = [[start]], [[goal]]

    def extend(tree: list[list[Floats]], target: Floats, step: float) -> list[Floats] | None:
        branch = min(tree, key=lambda each: float(np.linalg.norm(each[-1] - target)))
        way = target - branch[-1]
        tip = branch[-1] + way * min(1.0, step / max(float(np.linalg.norm(way)), 1e-9))
        if not free(branch[-1], tip):
            return None
        tree.append([*branch, tip])
        return tree[-1]

    for turn in range(TREE_ROUNDS):
        grown = extend(trees[turn % 2], random.uniform(lower, upper), TREE_STEP)
        if grown and (met := extend(trees[1 - turn % 2], grown[-1], np.inf)):
            path = grown + met[-2::-1]
            return path[::-1] if turn % 2 else path
    raise NoPlan("no_path", f'found no way round the obstacles for arm "{arm.arm.name}"')


def _shortened(waypoints: list[Floats], free: Callable[[Floats, Floats], bool]) -> list[Floats]:
    kept, at = [waypoints[0]], 0
    while at < len(waypoints) - 1:
        at = next((far for far in range(len(waypoints) - 1, at + 1, -1) if free(kept[-1], waypoints[far])), at + 1)
        kept.append(waypoints[at])
    return kept
