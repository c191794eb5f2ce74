"""From one entry of a rig file's `arms`, and its robot, to an `Arm` and its links with their servos."""

from collections.abc import Iterable, Mapping

from rigfarm.errors import InputError, suggest
from rigfarm.model.anatomy import fingers_of, palm_of, relaxed_posture
from rigfarm.model.gains import with_grip_servo, with_servo
from rigfarm.model.links import Frame, Joint, Link, forward_kinematics, joints_of, subtree
from rigfarm.model.mounting import renamed
from rigfarm.model.rig import Arm, Grip
from rigfarm.model.rig_file import ArmEntry, JointEntry
from rigfarm.model.robot import Robot
from rigfarm.model.transforms import Pose

HAND_OPENING = 0.1
"""Metres between thumb and fingers that a hand is asked to span at most, unless its rig says otherwise."""


def outfit(name: str, entry: ArmEntry, robot: Robot) -> tuple[Arm, Robot]:
    """The arm, and the robot as it stands in the rig. Errors start with the field within the entry."""
    if not robot.joints:
        raise InputError(f'robot: "{entry.robot}" has no arm joints. Give it as an arm\'s `gripper`.')
    robot = renamed(_changed(robot, entry), lambda part: f"{name}/{part}")
    arm = Arm(
        name=name,
        robot=robot.name,
        skin=robot.skin,
        base=robot.links[0].name,
        joints=robot.joints,
        flange=robot.flange,
        tool=robot.tool,
        gripper=robot.gripper,
        hand=robot.hand,
        grip=_grip(entry, robot),
        jaws=_jaws(robot),
        home=_home(entry, robot),
        relaxed=relaxed_posture(robot.links, robot.hand) if robot.hand else (),
    )
    base = robot.links[0].but(pose=Pose.of(entry.base.pose().matrix @ robot.links[0].pose.matrix))
    return arm, robot.but(links=(base, *_driven(robot, arm, entry)[1:]))


def _require(name: str, choices: Iterable[str], field: str, noun: str) -> str:
    if name not in (choices := list(choices)):
        raise InputError(f'{field}: no {noun} "{name}". {suggest(name, choices)}')
    return name


def _changed(robot: Robot, entry: ArmEntry) -> Robot:
    names = [link.name for link in robot.links]
    for name in entry.joints:
        _require(name, joints_of(robot.links), "joints", "joint")
    for pair in entry.excluded:
        for name in pair:
            _require(name, names, "excluded", "link")
    tool = robot.tool
    if entry.tool:
        tool = Frame(link=_require(entry.tool.link, names, "tool.link", "link"), pose=entry.tool.pose())
    links = [link.but(joint=_limited(link.joint, entry.joints)) if link.joint else link for link in robot.links]
    return robot.but(links=links, tool=tool, excluded=(*robot.excluded, *entry.excluded))


def _limited(joint: Joint, changes: Mapping[str, JointEntry]) -> Joint:
    if joint.name in changes:
        joint = joint.but(**changes[joint.name].model_dump(exclude_none=True, exclude={"stiffness", "damping"}))
    if joint.lower >= joint.upper:
        raise InputError(f"joints.{joint.name}: `lower` ({joint.lower:g}) must be below `upper` ({joint.upper:g}).")
    return joint


def _grip(entry: ArmEntry, robot: Robot) -> Grip | None:
    if not (robot.gripper or robot.hand):
        return None
    opening = entry.grip.opening or (robot.gripper.max_width if robot.gripper else HAND_OPENING)
    widest = robot.gripper.max_width if robot.gripper else opening
    if opening > widest + 0.001:
        raise InputError(f"grip.opening: {opening} m, but the gripper opens to {widest:.3f} m.")
    return Grip(opening=min(opening, widest), squeeze=entry.grip.squeeze, force=entry.grip.force)


def _jaws(robot: Robot) -> tuple[tuple[str, ...], ...]:
    if not robot.hand:
        return robot.gripper.jaws if robot.gripper else ()
    thumb = [link.name for link in subtree(robot.links, fingers_of(robot.links, robot.hand)[0].links[0])]
    whole = subtree(robot.links, palm_of(robot.links, robot.hand).link)
    return tuple(thumb), tuple(link.name for link in whole if link.name not in thumb)


def _home(entry: ArmEntry, robot: Robot) -> tuple[float, ...]:
    joints = [joints_of(robot.links)[name] for name in robot.joints]
    names = [joint.name.partition("/")[2] for joint in joints]
    if entry.home is None:
        wanted = robot.home or [(joint.lower + joint.upper) / 2 for joint in joints]
        return tuple(min(max(value, joint.lower), joint.upper) for joint, value in zip(joints, wanted, strict=True))
    if len(entry.home) != len(joints):
        raise InputError(f"home: {len(entry.home)} values, but the arm has {len(joints)} joints: {', '.join(names)}.")
    for name, joint, value in zip(names, joints, entry.home, strict=True):
        if not joint.lower <= value <= joint.upper:
            limits = f"{joint.lower:.4g} to {joint.upper:.4g} {'radians' if joint.kind == 'revolute' else 'metres'}"
            raise InputError(f"home: {name} is {value}, outside its limits of {limits}.")
    return entry.home


def _driven(robot: Robot, arm: Arm, entry: ArmEntry) -> list[Link]:
    world_from = forward_kinematics(robot.links, arm.positions(arm.home))
    fingers = {name for jaw in arm.jaws for name in jaw}

    def servo(link: Link, joint: Joint) -> Joint:
        change = entry.joints.get(joint.name.partition("/")[2], JointEntry())
        if arm.gripper and arm.grip and joint.name == arm.gripper.joint:
            joint = with_grip_servo(joint, arm.gripper, arm.grip)
        elif joint.name in arm.joints or (arm.hand and joint.name in arm.hand.joints):
            joint = with_servo(link, robot.links, world_from, change.stiffness)
        gains = change.model_dump(exclude_none=True, include={"stiffness", "damping"})
        return joint.but(servo=joint.servo.but(**gains)) if joint.servo and gains else joint

    def fitted(link: Link) -> Link:
        if entry.grip.friction is not None and link.name in fingers:
            link = link.but(colliders=[collider.but(friction=entry.grip.friction) for collider in link.colliders])
        return link.but(joint=servo(link, link.joint)) if link.joint else link

    return [fitted(link) for link in robot.links]
