"""From a rig file and its robots to a `Rig`."""

from collections.abc import Callable, Mapping
from pathlib import Path

from rigfarm.errors import InputError, suggest
from rigfarm.model.camera import Camera
from rigfarm.model.gains import with_arm_servo, with_grip_servo
from rigfarm.model.links import WORLD, Frame, Link, joints_of
from rigfarm.model.rig import Arm, Channel, Grip, Rig, Workspace
from rigfarm.model.rig_file import ArmEntry, CameraEntry, RigFile
from rigfarm.model.robot import Robot
from rigfarm.model.transforms import look_at

DEFAULT_FOCAL_PER_WIDTH = 0.94


def assemble(file: RigFile, path: Path, load_robot: Callable[[str, Path], Robot]) -> Rig:
    """Build the rig that the file at `path` describes. `load_robot` takes a name or a path, and the file's folder."""
    try:
        return _assemble(file, path, load_robot)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _assemble(file: RigFile, path: Path, load_robot: Callable[[str, Path], Robot]) -> Rig:
    robots: dict[str, Robot] = {}
    arms: list[Arm] = []
    links: list[Link] = []
    for name, entry in file.arms.items():
        try:
            robots[name] = _prefixed(load_robot(entry.robot, path.parent), name)
        except InputError as error:
            raise InputError(f"arms.{name}.robot: {error}") from error
        arms.append(_arm(name, entry, robots[name]))
        links += _mounted(robots[name], arms[-1], entry)
    channels = tuple(channel for arm in arms for channel in _channels(arm, links, alone=len(arms) == 1))
    return Rig(
        name=path.stem,
        links=tuple(links),
        arms=tuple(arms),
        excluded=tuple(pair for robot in robots.values() for pair in robot.excluded),
        cameras={name: _camera(entry, robots, f"cameras.{name}") for name, entry in file.cameras.items()},
        placeholders=tuple(name for name, entry in file.cameras.items() if entry.placeholder),
        table=file.table,
        workspace=file.workspace or Workspace(centre=file.table.centre),
        rate=file.rate,
        servos=file.servos,
        tempo=file.tempo,
        state_channels=channels,
        action_channels=channels,
        defaults=file.defaults,
    )


def _prefixed(robot: Robot, arm: str) -> Robot:
    def full(name: str) -> str:
        return f"{arm}/{name}"

    def renamed(link: Link) -> Link:
        joint = link.joint
        if joint:
            joint = joint.but(
                name=full(joint.name), mimic=joint.mimic and joint.mimic.but(leader=full(joint.mimic.leader))
            )
        return link.but(
            name=full(link.name), parent=WORLD if link is robot.links[0] else full(link.parent), joint=joint
        )

    gripper = robot.gripper
    return robot.but(
        links=[renamed(link) for link in robot.links],
        joints=[full(name) for name in robot.joints],
        flange=full(robot.flange),
        tool=robot.tool.but(link=full(robot.tool.link)),
        gripper=gripper and gripper.but(joint=full(gripper.joint), jaws=[list(map(full, jaw)) for jaw in gripper.jaws]),
        excluded=[(full(a), full(b)) for a, b in robot.excluded],
    )


def _arm(name: str, entry: ArmEntry, robot: Robot) -> Arm:
    if not robot.joints:
        raise InputError(f'arms.{name}.robot: "{entry.robot}" has no arm joints.')
    tool = robot.tool
    if entry.tool:
        link = _find_link(f"{name}/{entry.tool.link}", {name: robot}, f"arms.{name}.tool.link")
        tool = Frame(link=link, pose=entry.tool.pose())
    grip = None
    if robot.gripper:
        widest = robot.gripper.max_width
        opening = entry.grip.opening or widest
        if opening > widest + 0.001:
            raise InputError(f"arms.{name}.grip.opening: {opening} m, but the gripper opens to {widest:.3f} m.")
        grip = Grip(opening=min(opening, widest), squeeze=entry.grip.squeeze, force=entry.grip.force)
    return Arm(
        name=name,
        robot=robot.name,
        skin=robot.skin,
        base=robot.links[0].name,
        joints=robot.joints,
        flange=robot.flange,
        tool=tool,
        gripper=robot.gripper,
        grip=grip,
        home=_home(entry, robot, f"arms.{name}.home"),
    )


def _home(entry: ArmEntry, robot: Robot, field: str) -> tuple[float, ...]:
    joints = [joints_of(robot.links)[name] for name in robot.joints]
    if entry.home is None:
        return robot.home or tuple((joint.lower + joint.upper) / 2 for joint in joints)
    if len(entry.home) != len(joints):
        names = ", ".join(_short(joint.name) for joint in joints)
        raise InputError(f"{field}: {len(entry.home)} values, but the arm has {len(joints)} joints: {names}.")
    for joint, value in zip(joints, entry.home, strict=True):
        if not joint.lower <= value <= joint.upper:
            unit = "radians" if joint.kind == "revolute" else "metres"
            limits = f"{joint.lower:.4g} to {joint.upper:.4g} {unit}"
            raise InputError(f"{field}: {_short(joint.name)} is {value}, outside its limits of {limits}.")
    return entry.home


def _mounted(robot: Robot, arm: Arm, entry: ArmEntry) -> list[Link]:
    def driven(link: Link) -> Link:
        if link.joint and link.joint.name in arm.joints:
            return link.but(joint=with_arm_servo(link, robot.links, arm.positions(arm.home)))
        if link.joint and arm.gripper and arm.grip and link.joint.name == arm.gripper.joint:
            return link.but(joint=with_grip_servo(link.joint, arm.gripper, arm.grip))
        return link

    return [robot.links[0].but(pose=entry.base.pose()), *map(driven, robot.links[1:])]


def _short(name: str) -> str:
    return name.partition("/")[2]


def _find_link(name: str, robots: Mapping[str, Robot], field: str) -> str:
    arm, _, link = name.partition("/")
    if arm not in robots and len(robots) == 1:
        arm, link = next(iter(robots)), name
    if arm not in robots:
        raise InputError(f'{field}: "{name}" is neither "world" nor <arm>/<link>. Arms: {", ".join(robots)}.')
    choices = [_short(each.name) for each in robots[arm].links]
    if link not in choices:
        raise InputError(f'{field}: no link "{link}" on arm "{arm}". {suggest(link, choices)}')
    return f"{arm}/{link}"


def _camera(entry: CameraEntry, robots: Mapping[str, Robot], field: str) -> Camera:
    focal = entry.focal or DEFAULT_FOCAL_PER_WIDTH * entry.width
    fx, fy = focal if isinstance(focal, tuple) else (focal, focal)
    cx, cy = entry.principal or ((entry.width - 1) / 2, (entry.height - 1) / 2)
    try:
        parent_from_camera = look_at(entry.xyz, entry.look_at, entry.up) if entry.look_at else entry.pose().matrix
    except ValueError as error:
        raise InputError(f"{field}.look_at: {error}. Give another `up`, such as [1, 0, 0].") from error
    return Camera(
        width=entry.width,
        height=entry.height,
        K=((fx, 0, cx), (0, fy, cy), (0, 0, 1)),
        parent=WORLD if entry.parent == WORLD else _find_link(entry.parent, robots, f"{field}.parent"),
        parent_from_camera=parent_from_camera.tolist(),
    )


def _channels(arm: Arm, links: list[Link], alone: bool) -> list[Channel]:
    joints = joints_of(links)
    units = {name: "rad" if joints[name].kind == "revolute" else "m" for name in arm.joints}
    if arm.gripper:
        units[f"{arm.name}/gripper"] = "m"
    return [
        Channel(name=_short(source) if alone else source.replace("/", "_"), source=source, unit=unit)
        for source, unit in units.items()
    ]
