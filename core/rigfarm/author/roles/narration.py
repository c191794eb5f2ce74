"""An episode and its workcell in words. Nothing here reads the goal."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from rigfarm.author.certify.bench import Trial
from rigfarm.author.harness.role import quoted
from rigfarm.expert.messages import Together
from rigfarm.expert.requests import Request
from rigfarm.model import TABLE, Floats, Item, Rig, Rollout, Task, joints_of, matrices
from rigfarm.model.likeness import color_word
from rigfarm.model.rig import Workspace
from rigfarm.verify.evidence import Evidence

MOST_LINES = 40
ON_THE_WAY = ("reach", "approach", "retreat", "rest")


def figures(values: Iterable[float]) -> str:
    """To the millimetre."""
    return f"[{', '.join(f'{round(float(each), 3):zg}' for each in values)}]"


def the_robot(rig: Rig) -> str:
    """What it can hold."""
    arms = [
        f"{quoted(arm.name)} with a {'hand' if arm.hand else 'parallel gripper'} that opens to "
        f"{arm.grip.opening:.3f} m and presses with {arm.grip.force:g} N"
        for arm in rig.arms
        if arm.grip
    ]
    return f"The robot has {len(arms)} arm{'s' * (len(arms) > 1)}: {'; '.join(arms)}."


def the_item(item: Item) -> str:
    """Its size and what it has."""
    facts = [f"{item.kind}, {figures(np.ptp(item.corners, axis=0))} m"]
    facts += [f"{sum(link.inertia.mass for link in item.links if link.inertia):.3g} kg"]
    facts += ["hollow"] * bool(item.cavity) + ["bolted down"] * (not item.free)
    for part, frame in item.parts.items():
        joint = item.joint_of(part)
        moves = joint and f"{'slides' if joint.kind == 'prismatic' else 'swings'} from 0 to {joint.upper:.3g}"
        at = f"at {figures(frame.pose.xyz)}" if frame.link == item.name else None
        facts.append(f"part {quoted(part)} {moves or at or ''}".rstrip())
    return f"{quoted(item.name)}: {', '.join(facts)}"


def states(rollout: Rollout, frame: Workspace | None = None) -> Iterator[str]:
    """Where each object starts and ends: in the world, or else ahead of and to the left of a workspace's middle."""
    evidence, joints = Evidence(rollout), list(joints_of(rollout.model.links))
    bearers = {item.name: evidence.links_of(item.name) for item in rollout.model.objects}
    bearers |= {"the table": [TABLE], "the robot": evidence.robot}
    for item in rollout.model.objects:
        start, end = matrices(np.nan_to_num(rollout.poses(item.name)[[0, -1]], nan=1))
        places = [figures(seen_from(frame, pose[:3, 3], rollout.model.rig)) for pose in (start, end)]
        turn = end[:3, :3] @ start[:3, :3].T
        tilt, yaw = np.degrees([math.acos(np.clip(end[2, 2], -1, 1)), math.atan2(turn[1, 0], turn[0, 0])])
        rise = float(np.ptp(rollout.poses(item.name)[:, 2]))
        moved = np.abs(end - start).max() > 0.003
        facts = [f"from {places[0]} to {places[1]}" if moved else f"stays at {places[0]}"]
        facts += [f"rose or fell {rise:.3f} on the way"] * (rise > 0.003)
        facts += [f"ends tilted by {tilt:.0f}°" if tilt > 5 else f"turned by {yaw:.0f}°"] * bool(
            max(tilt, abs(yaw)) > 5
        )
        for part in item.parts:
            if (joint := item.joint_of(part)) and np.ptp(q := rollout.trace.qpos[:, joints.index(joint.name)]) > 0.001:
                facts.append(f"its {part} got to {q.max():.3f} and ends at {q[-1]:z.3f}, of {joint.upper:.3f}")
        own = bearers[item.name]
        touched = [name for name, links in bearers.items() if links != own and evidence.touching(own, links)[-3:].any()]
        yield f"  {item.name}: {'; '.join(facts)}; at the end it touches {', '.join(touched) or 'nothing'}"


def seen_from(frame: Workspace | None, point: Iterable[float], rig: Rig) -> Floats:
    """A point of the world as it is, or as ahead, left and above the table."""
    x, y, z = point
    if frame is None:
        return np.array([x, y, z])
    turned = complex(x - frame.centre[0], y - frame.centre[1]) * np.exp(-1j * frame.yaw)
    return np.array([turned.real, turned.imag, z - rig.table.height])


def requests(trial: Trial) -> list[str]:
    """What the expert asked for, and when."""
    lines = [f"  {at.time:.1f} s: {_call(each)}" for at, each in zip(trial.snapshots, trial.requests, strict=False)]
    return _bounded(lines)


def phases(rollout: Rollout) -> list[str]:
    """What the arms did to what, and when."""
    lines = []
    doing = sorted((each for each in rollout.phases if each.name not in ON_THE_WAY), key=lambda each: each.start)
    for (arm, thing), run in groupby(doing, key=lambda each: (each.arm, each.object)):
        some = list(run)
        span = f"{some[0].start / rollout.model.rig.rate:.1f} to {some[-1].stop / rollout.model.rig.rate:.1f} s"
        who = "the arm" if arm == "arm" else f"arm {arm}"
        lines.append(f"  {span}, {who}, {thing or 'no object'}: {', '.join(each.name for each in some)}")
    return _bounded(lines)


def drawn_kinds(task: Task, trial: Trial) -> dict[str, str]:
    """By object, the label that its `kind` axis drew."""
    return {name: str(trial.draws[f"{name}.kind"]) for name in task.objects if task.axes.of(name).kind}


def colour_of(spec: object) -> str:
    """The word for an object's, with a space after it, or nothing."""
    color = getattr(spec, "color", None)
    return f"{color_word(color)} " if color else ""


def _call(request: Request) -> str:
    if isinstance(request, Together):
        return f"together({', '.join(map(_call, request.skills))})"
    given = request.model_dump(exclude_defaults=True, exclude={"arm", "seeds"})
    words = [f"{key}={figures(value) if isinstance(value, tuple) else value}" for key, value in given.items()]
    return f"{''.join(f'{arm}.' for arm in request.arms()[:1])}{dict(request)['skill']}({', '.join(words)})"


def _bounded(lines: list[str]) -> list[str]:
    half = MOST_LINES // 2
    return lines if len(lines) <= MOST_LINES else [*lines[:half], f"  ({len(lines) - 2 * half} more)", *lines[-half:]]
