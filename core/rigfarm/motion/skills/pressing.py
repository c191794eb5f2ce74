"""Pressing a button with closed jaws, or with one finger of a hand."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.expert.skills.working import Press
from rigfarm.model import Floats, apply, fingers_of, joints_of, rotation_about, transform, vertices_of
from rigfarm.motion.grasps import FORWARD
from rigfarm.motion.paths import NoPlan, line, reach, shifted
from rigfarm.motion.retreats import MARGIN, drawing_back
from rigfarm.motion.skills.moving import travel, with_fingers
from rigfarm.motion.skills.working import check_empty, moving_link
from rigfarm.motion.stage import Stage
from rigfarm.motion.timing import CAREFUL_SPEED, Leg
from rigfarm.motion.ways import ways

GAP, OVERDRIVE = 0.005, 0.002
"""Metres: from where the tip presses, and how far past the stop it is sent, since servos give under the load."""
TIP = 0.001
"""Metres behind a tip's foremost point within which its other points count as touching too."""
LEANS = np.radians([0, 25])
TURNS = 12
POINTING_CURL, TUCKED_CURL = 0.1, 0.6
"""Shares of their travel by which the joints of the forefinger, and those of the fingers beside it, are bent."""


@ways.register
def press(request: Press, stage: Stage) -> Iterator[list[Leg]]:
    """Come up to the part's origin along its joint, take it to the end of its travel, pause, and draw back."""
    name, arm, link = request.arm, stage.arms[request.arm], moving_link(stage, request)
    assert link.joint and request.part
    if link.joint.kind != "prismatic" or stage.model.item(request.object).handle_on(link.name):
        raise NoPlan("expert_error", f"{link.name} is no button: `pull`, `push` or `turn` it")
    check_empty(stage, request)
    down, spot = stage.pose_of(link.name)[:3, :3] @ link.joint.axis, stage.part(request.object, request.part)[:3, 3]
    depth = GAP + link.joint.upper - stage.joints[link.joint.name] + OVERDRIVE
    fingers, points, along = pointer(stage, name)
    poses = [poised(rotation, points, down, spot - GAP * down) for rotation in rotations(along, down)]
    trial, touches = stage.copy(), (request.object,)
    for pose in sorted(poses, key=arm.awkwardness):
        if (command := reach(arm, pose, with_fingers(stage, name, arm.home, fingers))) is None:
            continue
        way_out = drawing_back(stage, name, command, down @ pose[:3, :3])
        stroke = line(arm, command, shifted(pose, depth * down))
        if way_out is not None and stroke is not None and trial.clear(name, stroke, MARGIN, but=touches):
            yield [
                *travel(stage, name, way_out[-1], "reach"),
                Leg("approach", way_out[::-1], CAREFUL_SPEED),
                Leg("press", stroke, CAREFUL_SPEED, touches=touches),
                Leg("press", stroke[[-1, -1]], flows=False, touches=touches, seconds=request.seconds, shortest=0.1),
                Leg("retreat", stroke[::-1], flows=False, touches=touches),
                Leg("retreat", way_out, touches=touches),
            ]
    raise NoPlan("unreachable", f'arm "{name}" cannot bring a fingertip to {link.name}')


def pointer(stage: Stage, name: str) -> tuple[Floats, Floats, Floats]:
    """The fingers' state for pressing; and in the tool's frame the points of what presses, and the way it points."""
    arm, rig, trial = stage.arms[name].arm, stage.model.rig, stage.copy()
    if arm.hand:
        _, forefinger, *others = fingers_of(rig.links, arm.hand)
        fingers, joints, tips = np.array(arm.relaxed), joints_of(rig.links), [forefinger.links[-1]]
        for finger, share in ((forefinger, POINTING_CURL), *((other, TUCKED_CURL) for other in others)):
            for motor, way in finger.curls.items():
                if way:
                    fingers[arm.hand.joints.index(motor)] = share * (
                        joints[motor].upper if way > 0 else joints[motor].lower
                    )
        trial.put_hand(name, np.eye(4), fingers)
        along = trial.pose_of(tips[0])[:3, :3] @ forefinger.along
    else:
        assert arm.gripper
        fingers, along = np.array([arm.gripper.travel[0].width + MARGIN]), FORWARD
        tips = [link for jaw in arm.jaws for link in jaw]
        trial.put_hand(name, np.eye(4), fingers)
    points = [apply(trial.pose_of(tip), vertices_of(rig.links[stage.index[tip]].colliders)) for tip in tips]
    return fingers, np.concatenate(points), along


def rotations(along: Floats, down: Floats) -> Iterator[Floats]:
    """Of a tool whose `along` points down, or leans from it."""
    from_z, to_z = (Rotation.align_vectors(each, FORWARD)[0].as_matrix() for each in (down, along))
    turns = [rotation_about(FORWARD, angle) for angle in np.arange(TURNS) * 2 * np.pi / TURNS]
    for lean in LEANS:
        for bearing in turns[:: 3 if lean else TURNS]:
            yield from (from_z @ bearing @ rotation_about((0, 1, 0), lean) @ turn @ to_z.T for turn in turns)


def poised(rotation: Floats, points: Floats, down: Floats, spot: Floats) -> Floats:
    """The tool's pose with the foremost of its points at a spot."""
    turned = points @ rotation.T
    ahead = turned @ down
    tip = turned[ahead > ahead.max() - TIP].mean(axis=0)
    return transform(spot - tip - (ahead.max() - tip @ down) * down, rotation)
