"""Hitting something with a tool."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.expert.skills.wielding import Strike
from rigfarm.model import Floats, apply, invert, rotation_about, transform
from rigfarm.motion.kinematics import pose_error
from rigfarm.motion.paths import NoPlan, line, reach, shifted
from rigfarm.motion.skills.moving import travel
from rigfarm.motion.skills.wielding import MARGIN, load, named_part
from rigfarm.motion.stage import Held, Stage
from rigfarm.motion.timing import Leg
from rigfarm.motion.ways import ways

FOLLOW_THROUGH = 0.0007
"""Metres beyond the surface at which a stroke is aimed. Much more would lever the tool round between the jaws."""
SLOPES = np.radians([16, 10, 26])
"""At which the tool comes down onto the surface, best first."""
HEADINGS = 24
WRIST_SHARE = 0.65
"""Of a stroke's height, what turning about the grasp gives. The arm gives the rest."""
STROKE_SPEED, STROKE_SECONDS, REBOUND_SECONDS = 0.8, 0.28, 0.45
POISED = 0.06
"""Radians of any joint within which the arm is where a stroke begins."""


@ways.register
def strike(request: Strike, stage: Stage) -> Iterator[list[Leg]]:
    """Carry the tip over the surface unless it is there, bring it down briskly, and let it rebound."""
    name, arm, command = request.arm, stage.arms[request.arm], stage.commands[request.arm]
    held = load(stage, name, "strike with")
    for raised, landed in _strokes(stage, request, held):
        start = reach(arm, raised, command)
        if start is None:
            continue
        poised = np.abs(start - command).max() < POISED
        down = line(arm, command if poised else start, landed)
        up = None if down is None else line(arm, down[-1], raised)
        trial = stage.copy()
        if down is None or up is None or not trial.clear(name, down, MARGIN, load=False):
            continue
        if not trial.clear(name, up[len(up) // 3 :], MARGIN):
            continue
        yield [
            *([] if poised else travel(stage, name, start, "carry")),
            Leg("strike", down, STROKE_SPEED, flows=False, held=held, shortest=STROKE_SECONDS, grounded=True),
            Leg("rebound", up, STROKE_SPEED, flows=False, held=held, shortest=REBOUND_SECONDS, grounded=True),
        ]
    raise NoPlan("unreachable", f'arm "{name}" cannot strike {request.target} with {held.object} as it holds it')


def _surface(stage: Stage, request: Strike) -> Floats:
    """A frame on the spot to hit, with +z out of it."""
    if request.part:
        return named_part(stage, request.target, request.part)
    corners = apply(stage.pose_of(request.target), stage.corners[request.target])
    return transform((*(corners.min(axis=0) + corners.max(axis=0))[:2] / 2, corners[:, 2].max()))


def _strokes(stage: Stage, request: Strike, held: Held) -> list[tuple[Floats, Floats]]:
    """The tool's poses at the top and the bottom of a stroke, from every side, the handiest first."""
    arm, surface, now = stage.arms[request.arm], _surface(stage, request), stage.tool(request.arm)
    tool_from_tip = invert(now) @ named_part(stage, held.object, "tip")
    corners = apply(held.tool_from_object, stage.corners[held.object]) - tool_from_tip[:3, 3]
    normal, pointing = surface[:3, 2], now[:3, :3] @ tool_from_tip[:3, 2]
    level = pointing - (pointing @ normal) * normal
    level = level / np.linalg.norm(level) if np.linalg.norm(level) > 1e-3 else surface[:3, 0]
    flick = min(WRIST_SHARE * request.height / max(float(np.linalg.norm(tool_from_tip[:3, 3])), 0.01), 0.4)
    rise = request.height - flick * np.linalg.norm(tool_from_tip[:3, 3])
    options = []
    for rank, slope in enumerate(SLOPES):
        sloped = Rotation.align_vectors(np.cos(slope) * level - np.sin(slope) * normal, pointing)[0].as_matrix()
        for heading in np.arange(HEADINGS) * 2 * np.pi / HEADINGS:
            swing = rotation_about(normal, heading)
            rotation = swing @ sloped @ now[:3, :3]
            thickness = -(corners @ rotation.T @ normal).min()
            tip = surface[:3, 3] + (thickness - FOLLOW_THROUGH) * normal
            landed = transform(tip - rotation @ tool_from_tip[:3, 3], rotation)
            lifted = rotation_about(np.cross(swing @ level, normal), flick) @ rotation
            raised = shifted(transform(landed[:3, 3], lifted), rise * normal)
            # What is near the present pose is preferred, so that one stroke after another comes from the same side.
            away = float(np.linalg.norm(pose_error(now, raised)[3:]))
            options.append((arm.awkwardness(raised) + 0.6 * away + 0.3 * rank, raised, landed))
    return [
        (raised, landed) for _, raised, landed in sorted(options, key=lambda option: option[0])[: len(options) // 2]
    ]
