"""A workcell that differs from its rig file as real ones do, and a teleoperated episode in it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from rigfarm.model import (
    Camera,
    EpisodeModel,
    Item,
    Pose,
    Rig,
    Rollout,
    apply,
    look_at,
    transform,
)
from rigfarm.model.objects import Block, Bowl
from rigfarm.model.objects.containers import Bottle, Jar
from rigfarm.model.objects.fruit import Lemon, Orange
from rigfarm.motion import Channels, kinematics_of
from rigfarm.simulate import LocalExpert, execute, load_task, replay, resolve

SIZE = (640, 480)
TIDYING = """
from rigfarm.expert import together

def solve(world):
    block, brick, bowl = world["block"], world["brick"], world["bowl"]
    first, second = world.arm_for(block, bowl), world.arm_for(brick, bowl)
    yield together(first.pick(block, to=bowl), first.place(inside=bowl), first.rest(), second.pick(brick, to=bowl))
    yield second.place(inside=bowl)
    yield second.rest()
"""
WRIST_TURNS = np.radians([9, 9, 16])
"""How far an operator's hand strays in free space, about the tool's axes: a standard deviation."""
WANDER, TREMOR = 0.012, 0.0006


@dataclass(frozen=True)
class Cell:
    """The truth. `offsets` are added to a joint's reading to give its position."""

    rig: Rig
    rollout: Rollout
    clutter: list[Item]
    offsets: dict[str, float]
    lag: float


def draw_cell(registry, nominal: Rig, seed: int) -> Cell:
    """Every second seed has joint offsets and a moved second base, and two in five have a video that lags."""
    rng = np.random.default_rng([seed, 1])
    height = rng.uniform(0.008, 0.02) if rng.random() < 0.25 else -rng.uniform(0.01, 0.06)
    rig, offsets = nominal.but(table=nominal.table.but(height=height)), {}
    if seed % 2:
        rig = _with_moved_bases(rig, rng)
        # The first joint's offset cannot be told from a turn of the world, nor the last's from one of its camera.
        offsets = {joint: float(rng.normal(0, 0.012)) for arm in rig.arms for joint in arm.joints[1:-1]}
    rollout = _teleoperated(registry, rig, rng)
    rig = rollout.model.rig.but(cameras=_cameras(rig, rng))
    lag = float(rng.uniform(0.03, 0.12)) if seed % 5 in (1, 2) else 0.0
    return Cell(rig, rollout, _clutter(rollout, rng), offsets, lag)


def _with_moved_bases(rig, rng):
    moved = {}
    for arm in rig.arms[1:]:
        moved[arm.base] = Pose.at((*rng.uniform(-0.025, 0.025, 2), 0), (0, 0, rng.uniform(-0.05, 0.05))).matrix
    links = [k.but(pose=Pose.of(k.pose.matrix @ moved[k.name])) if k.name in moved else k for k in rig.links]
    return rig.but(links=tuple(links))


def _task(registry, rng):
    """One that has work for each of two arms."""
    if rng.random() < 0.4:
        return load_task(registry.task_path("stack-cups"))
    task = load_task(registry.task_path("place-block"))
    objects = {
        "block": Block(at=(-0.02, -0.19), color=_color(rng)),
        "brick": Block(at=(-0.02, 0.19), size=(0.03, 0.05, 0.03), color=_color(rng)),
        "bowl": Bowl(color=_color(rng)),
    }
    return task.but(objects=objects, expert=TIDYING, variation=task.variation.but(xy=0.05))


def _color(rng):
    return rng.permutation([rng.uniform(0.6, 0.9), rng.uniform(0.1, 0.7), rng.uniform(0.08, 0.25)]).tolist()


def _teleoperated(registry, rig, rng):
    """The expert's commands with an operator's unsteadiness, executed by servos that lag."""
    simulator = registry.simulators["mujoco"]
    for _ in range(10):
        task = _task(registry, rng)
        model = resolve(rig, None, task, int(rng.integers(1 << 30)))
        execution = execute(model, simulator, LocalExpert(task))
        if execution.failure is None:
            break
    else:
        raise RuntimeError(f"no episode on {rig.name}: {execution.failure}")
    actions = _unsteady(model, execution.rollout.action, rng)
    servos = model.rig.servos.but(delay=float(rng.uniform(0.03, 0.14)))
    return replay(model.but(rig=model.rig.but(servos=servos)), simulator, actions)


def commands_of(rig, actions):
    """By arm, a row of joints and the gripper's width for each action."""
    channels, before = Channels(rig), {arm.name: np.array(arm.resting) for arm in rig.arms}
    rows = [channels.commands(action, before) for action in actions]
    return {arm.name: np.array([row[arm.name] for row in rows]) for arm in rig.arms}


def _unsteady(model: EpisodeModel, actions, rng):
    rig = model.rig
    commands, steps = commands_of(rig, actions), len(actions)
    for arm in rig.arms:
        kinematics, rows = kinematics_of(rig, arm), commands[arm.name]
        tools = np.array([kinematics.tool(row) for row in rows])
        # An operator takes care near the table, and while the arm waits holds it nearly still.
        care = np.clip((tools[:, 2, 3] - rig.table.height - 0.09) / 0.07, 0, 1)
        busy = np.linalg.norm(rows[:, :-1] - rows[0, :-1], axis=1) > 0.02
        freedom = gaussian_filter1d(care * np.where(busy, 1, 0.15), 0.15 * rig.rate)
        freedom = (freedom * np.clip(np.arange(steps) / rig.rate - 0.2, 0, 1))[:, None]
        turns = Rotation.from_rotvec(freedom * WRIST_TURNS * _drift(rng, steps, 0.6 * rig.rate)).as_matrix()
        shifts = freedom * WANDER * _drift(rng, steps, 0.4 * rig.rate) + TREMOR * _drift(rng, steps, 0.06 * rig.rate)
        for row, tool, turn, shift in zip(rows, tools, turns, shifts, strict=True):
            row[:-1] = kinematics.nearest(tool @ transform(shift, turn), row)
    channels = Channels(rig)
    return np.array([channels.action({name: rows[step] for name, rows in commands.items()}) for step in range(steps)])


def _drift(rng, steps, span):
    drift = gaussian_filter1d(rng.normal(size=(steps, 3)), span, axis=0, mode="wrap")
    return drift / drift.std(axis=0)


def _cameras(rig, rng):
    """Three in all: each of the rig's on a wrist, up to 35 mm and 20 degrees from its place, and fixed ones."""
    riding = {name: _riding(camera, rig, rng) for name, camera in rig.cameras.items() if not camera.fixed}
    azimuth = rng.uniform(-np.pi, np.pi)
    azimuths = {"cam_high": azimuth, "cam_side": azimuth + rng.choice([-1, 1]) * rng.uniform(0.9, 2)}
    return {name: _fixed(rig, azimuths[name], rng) for name in list(azimuths)[: 3 - len(riding)]} | riding


def _lens(focal):
    return {
        "width": SIZE[0],
        "height": SIZE[1],
        "K": ((focal, 0, (SIZE[0] - 1) / 2), (0, focal, (SIZE[1] - 1) / 2), (0, 0, 1)),
    }


def _riding(camera, rig, rng):
    # Up and back rather than down, which would be into the hand.
    shift = rng.uniform((-0.018, -0.022, -0.02), (0.018, 0.002, 0.012))
    turn = Rotation.from_rotvec(rng.uniform(-0.2, 0.2, 3)).as_matrix()
    pose = np.array(camera.parent_from_camera) @ transform(shift, turn)
    return Camera(**_lens(rng.uniform(320, 560)), parent=camera.parent, parent_from_camera=pose.tolist())


def _fixed(rig, azimuth, rng):
    """Where a person would put it: with the objects in view, and high up if it is behind the arms."""
    focal, behind = rng.uniform(420, 680), np.cos(azimuth) < -0.3
    elevation = rng.uniform(0.85, 1.15) if behind else rng.uniform(0.4, 1.0)
    target = np.array([*rig.workspace.centre, rig.table.height + 0.1]) + rng.uniform(-0.05, 0.05, 3) - (0.06, 0, 0)
    direction = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    eye = target + direction * max(rng.uniform(0.95, 1.3) * focal / 550, 0.9)
    roll = Pose.at(rpy=(0, 0, rng.uniform(-0.08, 0.08))).matrix
    return Camera(**_lens(focal), parent_from_camera=(look_at(eye, target) @ roll).tolist())


def _clutter(rollout, rng):
    """Two to four things on the table, clear of all that moves."""
    rig = rollout.model.rig
    specs = [Bottle(), Jar(color=_color(rng)), Orange(), Lemon(), Block(size=(0.09, 0.06, 0.04), color=_color(rng))]
    moving = np.delete(rollout.trace.link_poses[::3, :, :3], len(rig.links), axis=1).reshape(-1, 3)
    table, placed = rig.table, []
    for index in rng.permutation(len(specs))[: rng.integers(2, 5)]:
        item = specs[index].build(specs[index].kind if specs[index].kind != "block" else "carton")
        low = moving[moving[:, 2] < table.height + item.corners[:, 2].max() + 0.1, :2]
        taken = np.vstack([low, *(each.links[0].pose.xyz[:2] for each in placed)])
        for xy in rig.workspace.centre + rng.uniform((-0.1, -0.42), (0.3, 0.42), (200, 2)):
            there = item.at(Pose.at((*xy, table.height), (0, 0, rng.uniform(-np.pi, np.pi))))
            reach = np.abs(apply(there.links[0].pose.matrix, there.corners)[:, :2] - table.centre)
            if (reach < np.divide(table.size, 2)).all() and np.linalg.norm(taken - xy, axis=1).min() > 0.16:
                placed.append(there)
                break
    return placed
