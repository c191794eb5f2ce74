"""Moving a part along its joint by its handle, pulling an object from its dock, and holding it over another."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from rigfarm.errors import suggest
from rigfarm.expert.skills.working import Hold, OnPart, Pull, Push, Turn, Undock, Work
from rigfarm.model import Floats, Link, invert, rotation_about, transform
from rigfarm.motion.handles import Taking, takings
from rigfarm.motion.paths import LINE_STEP, UP, NoPlan, follow, line, reach, shifted
from rigfarm.motion.retreats import MARGIN, drawing_back
from rigfarm.motion.skills.moving import travel, with_fingers
from rigfarm.motion.stage import Held, Mover, Stage
from rigfarm.motion.timing import CAREFUL_SPEED, Leg
from rigfarm.motion.ways import no_grasp, ways

ARC_STEP = 0.06
"""Radians between two points of a swing."""
SLACK = 0.005
"""Metres or radians by which a part may already be past where it is pulled or pushed to."""
TURNS = 24
SPINS = (0.7, 1.0, 0.35, 0.0)
"""Shares of a swing by which a ball may spin in the grip, best first."""


def check_part(stage: Stage, request: OnPart) -> None:
    """Refuse a part that its object does not have."""
    parts = stage.model.item(request.object).parts
    if request.part is not None and request.part not in parts:
        raise NoPlan("expert_error", f'{request.object} has no part "{request.part}". {suggest(request.part, parts)}')


def moving_link(stage: Stage, request: OnPart) -> Link:
    """The link with the joint of the part that a request names."""
    item = stage.model.item(request.object)
    check_part(stage, request)
    if request.part is None or not item.joint_of(request.part):
        moving = ", ".join(part for part in item.parts if item.joint_of(part)) or "none"
        raise NoPlan("expert_error", f"name a part of {item.name} that moves. Its moving parts: {moving}")
    return stage.model.links[stage.index[item.parts[request.part].link]]


def check_empty(stage: Stage, request: OnPart) -> None:
    """Refuse an arm that holds something."""
    if held := stage.held.get(request.arm):
        raise NoPlan("expert_error", f'arm "{request.arm}" cannot work {request.object} while it holds {held.object}')


@ways.register
def work(request: Pull | Push | Turn, stage: Stage) -> Iterator[list[Leg]]:
    """Take the handle unless it is in hand, move it, and let go if asked."""
    name, link = request.arm, moving_link(stage, request)
    part = stage.mover(request.object, link)
    _check_position(stage, request, part)
    held = stage.held.get(name)
    if held and held.part and held.part.joint == part.joint:
        if not isinstance(legs := _stroke(stage, request, stage.commands[name], held), str):
            yield legs
        raise NoPlan("no_path", f'arm "{name}" cannot move {link.name} as it holds it')
    refusals: Counter[str] = Counter()
    for taking, held in _holds(stage, request, link.name, part, refusals):
        if isinstance(legs := _stroke(stage, request, taking.closed, held), str):
            refusals[legs] += 1
        else:
            yield [*_taking(stage, request, taking), *legs]


def _check_position(stage: Stage, request: Work, part: Mover) -> None:
    joint, now = part.joint, stage.joints[part.joint.name]
    if isinstance(request, Turn) and joint.kind != "revolute":
        raise NoPlan("expert_error", f"{joint.name} slides: `pull` or `push` it")
    if not joint.lower <= request.position <= joint.upper:
        unit = "metres" if joint.kind == "prismatic" else "radians"
        raise NoPlan("expert_error", f"{joint.name} only moves from {joint.lower:.3g} to {joint.upper:.3g} {unit}")
    # The skill's name labels the rows of a dataset, so it must be true.
    if (isinstance(request, Pull) - isinstance(request, Push)) * (request.position - now) < -SLACK:
        raise NoPlan("expert_error", f"{joint.name} is at {now:.3f}: `pull` opens it, and `push` closes it")


def _holds(
    stage: Stage, request: OnPart, link: str, part: Mover | None, refusals: Counter[str]
) -> Iterator[tuple[Taking, Held]]:
    """Ways to take a link by its handle. When there are no more, the reasons are raised."""
    name = request.arm
    check_empty(stage, request)
    if not (handle := stage.model.item(request.object).handle_on(link)):
        raise NoPlan("expert_error", f"{link} has no handle: `pick` or `press` it")
    for taking in takings(stage, name, handle, refusals):
        tool_from_link = invert(stage.arms[name].tool(taking.closed)) @ stage.pose_of(link)
        yield taking, Held(request.object, tool_from_link, taking.grasp.released, taking.grasp.approach, part)
    raise no_grasp(name, link, refusals, "its handle does not fit")


def _taking(stage: Stage, request: OnPart, taking: Taking) -> list[Leg]:
    touches = (request.object,)
    return [
        *travel(stage, request.arm, taking.way_in[0], "reach"),
        Leg("approach", taking.way_in, CAREFUL_SPEED),
        Leg("grasp", np.array([taking.way_in[-1], taking.closed]), flows=False, touches=touches),
    ]


def _stroke(stage: Stage, request: Pull | Push | Turn, closed: Floats, held: Held) -> list[Leg] | str:
    """The legs from a closed grip onwards, or what prevents them."""
    name, trial = request.arm, stage.copy()
    if (path := _along_joint(stage, request, closed, held)) is None:
        return "the arm cannot follow it"
    trial.held[name] = held
    if not trial.clear(name, path, MARGIN / 2):
        return f"{trial.hit(name, MARGIN / 2)} would touch"
    legs = [Leg(request.skill, path, CAREFUL_SPEED, flows=False, held=held)]
    if not request.let_go:
        return legs
    released = with_fingers(stage, name, path[-1], held.released)
    if (way_out := drawing_back(trial, name, released, held.approach)) is None:
        return "no room to draw back"
    release = Leg("release", np.array([path[-1], released]), flows=False, held=held)
    return [*legs, release, Leg("retreat", way_out, flows=False)]


def _along_joint(stage: Stage, request: Work, closed: Floats, held: Held) -> Floats | None:
    assert held.part
    name, arm, joint, first = request.arm, stage.arms[request.arm], held.part.joint, held.part.links[0]
    way = request.position - stage.joints[joint.name]
    steps = np.linspace(0, way, int(abs(way) / (LINE_STEP if joint.kind == "prismatic" else ARC_STEP)) + 3)[1:]
    link_from_tool = invert(held.tool_from_object)
    frames = [stage.poses[first] @ joint.motion(step) for step in steps]
    handle = stage.model.item(request.object).handle_on(stage.model.links[first].name)
    if not (handle and handle.ball and joint.kind == "revolute"):
        return follow(arm, closed, (frame @ link_from_tool for frame in frames))
    trial, centre = stage.copy(), transform(held.part.grip)
    trial.held[name] = held
    # Between two jaws a ball spins only about the line that joins them.
    axis = link_from_tool[:3, 1] if arm.arm.gripper else np.array(joint.axis)
    for share in SPINS:
        angles = -share * steps * (axis @ joint.axis)
        spins = [centre @ transform(rotation=rotation_about(axis, angle)) @ invert(centre) for angle in angles]
        path = follow(arm, closed, (frame @ spin @ link_from_tool for frame, spin in zip(frames, spins, strict=True)))
        if path is not None:
            # The stage takes a load to be clear of the hand, which only holds while the two move as one.
            trial.put(name, path[-1])
            part = [link for link in held.part.links if link != stage.index[handle.link]]
            if not trial.colliders.first_hit(trial.poses, stage.hand_links[name], part, MARGIN):
                return path
    return None


@ways.register
def undock(request: Undock, stage: Stage) -> Iterator[list[Leg]]:
    """Take the object by its handle, and draw it out along its own +z."""
    name, arm, thing = request.arm, stage.arms[request.arm], request.object
    item = stage.model.item(thing)
    if not (item.magnet or item.hose):
        moving = ", ".join(part for part in item.parts if item.joint_of(part)) or "none"
        raise NoPlan("expert_error", f"{thing} has no dock to be pulled from. Its moving parts: {moving}")
    refusals: Counter[str] = Counter()
    for taking, held in _holds(stage, request, thing, None, refusals):
        trial, out = stage.copy(), request.distance * stage.pose_of(thing)[:3, 2]
        trial.held[name] = held
        path = line(arm, taking.closed, shifted(arm.tool(taking.closed), out))
        if path is None or not trial.clear(name, path[1:], MARGIN / 2):
            refusals["no room to pull it out"] += 1
        else:
            pull = Leg("pull", path, CAREFUL_SPEED, flows=False, held=held, grounded=True)
            yield [*_taking(stage, request, taking), pull]


@ways.register
def hold(request: Hold, stage: Stage) -> Iterator[list[Leg]]:
    """Carry the load over the place, turned about the vertical as suits the arm, and pause."""
    name, arm, thing = request.arm, stage.arms[request.arm], request.object
    check_part(stage, request)
    if not (held := stage.held.get(name)) or held.object != thing:
        raise NoPlan("nothing_held", f'arm "{name}" does not hold {thing}')
    pose = stage.pose_of(thing)
    underside = (*(pose @ (*stage.corners[thing].mean(axis=0), 1))[:2], stage.extent(thing)[0])
    point = stage.part(thing, request.part)[:3, 3] if request.part else np.array(underside)
    goal = (*stage.pose_of(request.over)[:2, 3], stage.extent(request.over)[1] + request.height)
    angles = np.linspace(-np.pi, np.pi, TURNS, endpoint=False)
    about_point = transform(-point) @ arm.tool(stage.commands[name])
    options = [(transform(goal, rotation_about(UP, angle)) @ about_point, abs(angle)) for angle in angles]
    trial = stage.copy()
    for tool, _ in sorted(options, key=lambda option: arm.awkwardness(option[0]) + option[1] / 2):
        there = reach(arm, tool, stage.commands[name])
        if there is not None and trial.clear(name, there[None], MARGIN):
            pause = Leg("hold", np.array([there, there]), flows=False, held=held, seconds=request.seconds)
            yield [*travel(stage, name, there, "carry"), pause]
    raise NoPlan("unreachable", f'arm "{name}" cannot bring {thing} over {request.over} as it holds it')
