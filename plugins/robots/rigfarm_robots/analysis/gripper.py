"""A gripper's tool frame and travel, measured on its jaws."""

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Floats, Frame, Gripper, JawState, Pose, apply, invert, transform
from rigfarm_robots.analysis.clouds import unit
from rigfarm_robots.analysis.jaws import Jaw, couple, find_jaws, nearest_axis
from rigfarm_robots.analysis.pads import Pad, add_pad
from rigfarm_robots.analysis.skeleton import Limb
from rigfarm_robots.description import Description, Kinematics

SWEEP_STEPS = 201
TRAVEL_STATES = 9
WIDEST_SPLAY = np.radians(60)
"""Between the pads of hinged jaws. Beyond it they would push an object out rather than hold it."""
NARROWEST_STROKE = 0.004


def build_gripper(description: Description, limb: Limb) -> tuple[Gripper, Frame]:
    """Reduce the fingers to one driven joint, give the jaws pads, and place the tool frame between them."""
    jaws = find_jaws(description, limb)
    at_rest = Kinematics(description)({})
    driven = couple(description, limb, jaws)
    joint, kinematics = description.joints[driven], Kinematics(description)
    positions = np.linspace(joint.lower, joint.upper, SWEEP_STEPS)
    sweep = [kinematics({driven: position}) for position in positions]
    tips = np.array([[apply(base_from[jaw.link], jaw.tip) for jaw in jaws] for base_from in sweep])
    shut, opening = _direction(tips)
    approach = nearest_axis(description, limb, at_rest, tips[shut].mean(axis=0) - at_rest[limb.palm][:3, 3])
    # The tips' own offset says little where they nearly touch; the way that they part says more.
    parting = np.subtract(*(tips[np.clip(shut + 10 * opening, 0, SWEEP_STEPS - 1)] - tips[shut]))
    across = unit(parting - (parting @ approach) * approach)
    if not across.any():
        raise InputError(
            f"{driven} is taken for a gripper's joint, but does not part {jaws[0].link} and {jaws[1].link}."
        )
    if (across @ at_rest[limb.carrier][:3, :3]) @ (0.1, 1, 0.01) < 0:
        across, jaws = -across, (jaws[1], jaws[0])
    base_from_tool = transform(rotation=np.column_stack([np.cross(across, approach), across, approach]))
    sweep = [{name: invert(base_from_tool) @ matrix for name, matrix in base_from.items()} for base_from in sweep]
    pads = [
        add_pad(description, jaw.link, sweep[shut], np.array([0.0, side, 0.0]))
        for jaw, side in zip(jaws, (-1, 1), strict=True)
    ]
    travel = _travel(positions[::opening], sweep[::opening], jaws, pads)
    if not travel or travel[-1].width - travel[0].width < NARROWEST_STROKE:
        raise InputError(
            f"{driven} is taken for a gripper's joint, but does not open {jaws[0].link} and {jaws[1].link}."
        )
    origin = np.array(travel[0].centre)
    gripper = Gripper(
        joint=driven,
        jaws=[[name for name in description.body(jaw.link) if description.links[name].colliders] for jaw in jaws],
        travel=[state.but(centre=((state.centre - origin).round(6) + 0.0).tolist()) for state in travel],
        tip=round(max(pad.reach for pad in pads), 5),
    )
    description.note(
        f"{gripper.jaws[0][0]} and {gripper.jaws[1][0]} are taken for the jaws: they open to "
        f"{gripper.max_width * 1000:.0f} mm as {driven} {'rises' if opening > 0 else 'falls'}."
    )
    carrier_from_tool = invert(at_rest[limb.carrier]) @ base_from_tool @ transform(origin)
    return gripper, Frame(link=limb.carrier, pose=Pose.of(carrier_from_tool.round(7)))


def _direction(tips: Floats) -> tuple[int, int]:
    """The step of the sweep at which the tips are nearest, and the way (1 or -1) in which the jaws open from there."""
    gaps = np.linalg.norm(tips[:, 0] - tips[:, 1], axis=1)
    shut = int(gaps.argmin())
    return shut, 1 if gaps[shut:].max() > gaps[: shut + 1].max() else -1


def _travel(
    positions: Floats, sweep: list[dict[str, Floats]], jaws: tuple[Jaw, Jaw], pads: list[Pad]
) -> list[JawState]:
    """States from where the pads meet to where they are widest apart and still face each other."""
    poses = np.array([[tool_from[jaw.link] for jaw in jaws] for tool_from in sweep])
    centres = np.einsum("sjab,jb->sja", poses[..., :3, :3], [pad.centre for pad in pads]) + poses[..., :3, 3]
    normals = np.einsum("sjab,jb->sja", poses[..., :3, :3], [pad.normal for pad in pads])
    widths = centres[:, 0, 1] - centres[:, 1, 1]
    facing = -np.einsum("sa,sa->s", normals[:, 0], normals[:, 1]) > np.cos(WIDEST_SPLAY)
    if not facing.any():
        return []
    first = last = int(np.where(facing, widths, -np.inf).argmax())
    while first > 0 and widths[first] > 0 and widths[first - 1] < widths[first]:
        first -= 1
    usable = slice(first, last + 1)
    columns = np.column_stack([positions, centres.mean(axis=1)])[usable]
    wanted = np.linspace(max(widths[first], 0), widths[last], TRAVEL_STATES)
    rows = np.column_stack([np.interp(wanted, widths[usable], column) for column in columns.T])
    if np.allclose(rows, np.linspace(rows[0], rows[-1], TRAVEL_STATES), atol=1e-6):
        wanted, rows = wanted[[0, -1]], rows[[0, -1]]
    return [
        JawState(position=row[0], width=round(width, 6), centre=row[1:].tolist())
        for width, row in zip(wanted, rows, strict=True)
    ]
