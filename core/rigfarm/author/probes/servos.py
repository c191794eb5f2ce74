"""Probes that run one arm's motors with nothing on the table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rigfarm.author.probes.outcome import Finding
from rigfarm.model import Arm, Array, EpisodeModel, Floats, Rollout, forward_kinematics, joints_of, matrices
from rigfarm.model.anatomy import fingers_of
from rigfarm.motion import Channels, Kinematics, Stage
from rigfarm.motion.timing import Leg, timed
from rigfarm.protocols import Simulator
from rigfarm.simulate import Clock

MAX_SAG = {"none": 0.02, "gravity": 0.002, "dynamics": 0.002}
"""Metres, by the kind of feed-forward."""
MAX_HOLDING_EFFORT = 0.9
MAX_TRACKING_ERROR = 0.008
MAX_LAG = 0.25
"""Seconds beyond the rig's own delay."""
MAX_DISAGREEMENT = 1e-4
WIDTH_TOLERANCE, FINGER_TOLERANCE = 0.003, 0.06
SWINGS = (0.35, 0.2, 0.08)


@dataclass(frozen=True)
class Exercise:
    """An arm holds still, swings every joint at a working pace, then shuts and opens its fingers."""

    arm: Kinematics
    rollout: Rollout
    told: Floats
    did: Floats
    """Commands, and the positions that were measured after each."""
    still: int
    swung: int
    shut: int
    """The rows at which each part ends."""


def exercise(empty: EpisodeModel, name: str, simulator: Simulator) -> Exercise:
    """Run one."""
    stage, rig = Stage(empty), empty.rig
    arm, pause = stage.arms[name], round((0.6 + rig.servos.delay) * rig.rate)
    away, closed = _swung(stage, arm), np.concatenate([arm.home[: arm.size], _closed(arm)])

    def through(*points: Floats) -> Floats:
        legs = [Leg("probe", np.array(points[at : at + 2]), flows=False) for at in range(len(points) - 1)]
        return np.vstack([timed(arm, legs, rig.rate, rig.tempo).commands, np.tile(points[-1], (pause, 1))])

    parts = [np.tile(arm.home, (pause, 1)), through(arm.home, away, arm.home), through(arm.home, closed)]
    told = np.vstack([*parts, through(closed, arm.home)])
    clock = Clock(empty, simulator)
    for command in told:
        clock.step(clock.channels.action(stage.commands | {name: command}))
    rollout, channels = clock.finish(), Channels(rig)
    did = np.array([channels.measured(qpos)[name] for qpos in rollout.trace.qpos[1 : len(told) + 1]])
    return Exercise(arm, rollout, told, did, *np.cumsum([len(part) for part in parts]).tolist())


def _swung(stage: Stage, arm: Kinematics) -> Floats:
    """A command, some way from home in every joint, to which the way is free."""
    random, span = np.random.default_rng(0), np.minimum(arm.upper - arm.lower, 3) / 3
    for swing in np.repeat(SWINGS, 12):
        joints = arm.home[: arm.size] + swing * span * random.choice([-1, 1], arm.size)
        away = np.concatenate([joints.clip(arm.lower + 0.05 * span, arm.upper - 0.05 * span), arm.home[arm.size :]])
        if stage.copy().clear(arm.arm.name, np.linspace(arm.home, away, 12)[1:], 0.01):
            return away
    return arm.home


def _closed(arm: Kinematics) -> Floats:
    if not arm.arm.hand:
        return np.array([arm.arm.gripper.travel[0].width] if arm.arm.gripper else [])
    joints, fingers = joints_of(arm.links), fingers_of(arm.links, arm.arm.hand)
    curls = {name: curl for finger in fingers for name, curl in finger.curls.items()}
    steps = [0.15 * curls.get(name, 0) * (joints[name].upper - joints[name].lower) for name in arm.arm.hand.joints]
    return arm.home[arm.size :] + steps


def _field(arm: Arm, joint: str, key: str) -> str:
    return f"`arms.{arm.name}.joints.{joint.partition('/')[2]}.{key}`"


def _efforts(run: Exercise, rows: slice) -> Array:
    """The largest share of its limit that each of the arm's motors gave."""
    joints, names = joints_of(run.rollout.model.links), run.arm.arm.joints
    columns = [list(joints).index(name) for name in names]
    return run.rollout.trace.effort[rows][:, columns].max(axis=0) / [joints[name].effort for name in names]


def _remedy(run: Exercise, efforts: Array, errors: Floats) -> str:
    arm = run.arm.arm
    if efforts.max() > MAX_HOLDING_EFFORT:
        return (
            f"A motor is at its limit: raise {_field(arm, arm.joints[efforts.argmax()], 'effort')} if it is stronger."
        )
    return f"Raise {_field(arm, arm.joints[errors.argmax()], 'stiffness')}, or set `servos.feed_forward`."


def _tools(run: Exercise, commands: Floats) -> Floats:
    return np.array([run.arm.tool(command)[:3, 3] for command in commands])


def gravity_hold(run: Exercise) -> Iterator[Finding]:
    """The arm stays where it is told, with torque to spare."""
    told, did, efforts = run.told[: run.still], run.did[: run.still], _efforts(run, slice(run.still // 2, run.still))
    sag = float(np.linalg.norm(_tools(run, did) - _tools(run, told), axis=1).max())
    passed = sag <= MAX_SAG[run.rollout.model.rig.servos.feed_forward] and efforts.max() <= MAX_HOLDING_EFFORT
    measured = f"{run.arm.arm.name} sags {sag * 1000:.1f} mm, at up to {efforts.max():.0%} of a motor's limit"
    yield Finding(bool(passed), measured, _remedy(run, efforts, np.abs(did - told)[-1, : run.arm.size]))


def tracking(run: Exercise) -> Iterator[Finding]:
    """The tool follows the path that it is told, a little late."""
    rig, rows = run.rollout.model.rig, np.arange(run.still, run.swung)
    told, did = _tools(run, run.told[rows]), _tools(run, run.did[rows])

    def error(lag: float) -> float:
        late = np.column_stack([np.interp(rows - lag * rig.rate, rows, column) for column in told.T])
        return float(np.linalg.norm(did - late, axis=1).max())

    lag = min(np.linspace(0, rig.servos.delay + MAX_LAG, 60).tolist(), key=error)
    allowed = MAX_TRACKING_ERROR + (MAX_SAG["none"] if rig.servos.feed_forward == "none" else 0)
    behind = np.abs(run.did[rows] - run.told[rows])[:, : run.arm.size].max(axis=0)
    measured = f"{run.arm.arm.name} keeps within {error(lag) * 1000:.1f} mm of its path, {lag * 1000:.0f} ms behind"
    yield Finding(error(lag) <= allowed, measured, _remedy(run, _efforts(run, slice(run.still, run.swung)), behind))


def gripper_travel(run: Exercise) -> Iterator[Finding]:
    """The fingers go where they are told, shut and open, and those that follow others do so."""
    arm, size = run.arm.arm, run.arm.size
    if not arm.grip:
        yield Finding(False, f"{arm.name} has no gripper", f"Add one at `arms.{arm.name}.gripper`.")
        return
    rows = [run.shut - 1, len(run.told) - 1]
    errors = np.abs(run.did[rows] - run.told[rows])[:, size:].max(axis=0)
    if arm.hand:
        remedy = (
            f"Raise {_field(arm, arm.hand.joints[errors.argmax()], 'effort')}, or add to `arms.{arm.name}.excluded`."
        )
        yield Finding(errors.max() <= FINGER_TOLERANCE, f"{arm.name} curls to within {errors.max():.3f} rad", remedy)
        return
    shut, opened = run.did[rows, -1] * 1000
    remedy = f"Raise `arms.{arm.name}.grip.force`, or add the links that jam to `arms.{arm.name}.excluded`."
    yield Finding(
        errors.max() <= WIDTH_TOLERANCE, f"{arm.name} shuts to {shut:.0f} mm and opens to {opened:.0f}", remedy
    )


def agreement(run: Exercise) -> Iterator[Finding]:
    """The planner and the simulator put every link in the same place."""
    rollout, arm = run.rollout, run.arm
    rows, names = np.arange(0, run.swung, 3), list(joints_of(rollout.model.links))
    theirs = matrices(rollout.trace.link_poses[rows + 1][:, [rollout.link_index[link.name] for link in arm.links]])
    ours = np.array([arm.link_poses(command) for command in run.did[rows]])
    # Fingers that follow others do so only as stiffly as the engine couples them: they are compared joint for joint.
    fingers = [index for index, link in enumerate(arm.links) if link in rollout.model.rig.hand(arm.arm)[1:]]
    for at, row in enumerate(rows):
        world_from = forward_kinematics(arm.links, dict(zip(names, rollout.trace.qpos[row + 1].tolist(), strict=True)))
        ours[at, fingers] = np.reshape([world_from[arm.links[index].name] for index in fingers], (-1, 4, 4))
    gap = float(np.linalg.norm((theirs - ours) @ (0.05, 0.05, 0.05, 1), axis=-1).max())
    remedy = "Choose another simulator at `defaults.simulator`, and report this."
    yield Finding(gap <= MAX_DISAGREEMENT, f"{arm.arm.name} differs by at most {gap * 1000:.4f} mm", remedy)
