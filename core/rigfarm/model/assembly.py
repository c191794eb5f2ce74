"""From a rig file and its robots to a `Rig`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rigfarm.errors import InputError, suggest
from rigfarm.model.camera import Camera
from rigfarm.model.conventions import channels_of
from rigfarm.model.links import WORLD, Link, joints_of
from rigfarm.model.mounting import renamed_links, with_gripper
from rigfarm.model.outfitting import outfit
from rigfarm.model.rig import Arm, Rig, Workspace
from rigfarm.model.rig_file import ArmEntry, CameraEntry, Placement, RigFile
from rigfarm.model.robot import Humanoid, Robot
from rigfarm.model.transforms import Pose, look_at

DEFAULT_FOCAL_PER_WIDTH = 0.94
LoadRobot = Callable[[str, Path], Robot | Humanoid]


def assemble(file: RigFile, path: Path, load_robot: LoadRobot) -> Rig:
    """Build the rig that the file at `path` describes. `load_robot` takes a name or a path, and the file's folder."""
    with _within(f"{path}: "):
        parts = _Parts(lambda name: load_robot(name, path.parent), set(file.arms))
        for name, entry in file.arms.items():
            with _within(f"arms.{name}."):
                parts.add(name, entry)
        state, action = channels_of(file.channels, parts.arms, joints_of(parts.links))
        return Rig(
            name=path.stem,
            links=tuple(parts.links),
            arms=tuple(parts.arms),
            excluded=tuple(parts.excluded),
            cameras={name: _camera(entry, parts, f"cameras.{name}") for name, entry in file.cameras.items()},
            placeholders=tuple(name for name, entry in file.cameras.items() if entry.placeholder),
            table=file.table,
            workspace=file.workspace or Workspace(centre=file.table.centre),
            rate=file.rate,
            servos=file.servos,
            tempo=file.tempo,
            state_channels=state,
            action_channels=action,
            defaults=file.defaults,
            conventions=file.channels,
            dataset=file.dataset,
        )


@contextmanager
def _within(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}{error}") from error


class _Parts:
    """The links of a rig, as arms are added. Each arm's follow one another, after those of its torso."""

    def __init__(self, load: Callable[[str], Robot | Humanoid], names: set[str]) -> None:
        self._load, self._names = load, names
        self.links: list[Link] = []
        self.arms: list[Arm] = []
        self.excluded: list[tuple[str, str]] = []
        self._torsos: dict[tuple[str, Placement], tuple[str, set[str]]] = {}

    def add(self, name: str, entry: ArmEntry) -> None:
        with _within("robot: "):
            loaded = self._load(entry.robot)
        if isinstance(loaded, Robot) and entry.limb:
            raise InputError(f'limb: "{entry.robot}" has one arm, so leave this out.')
        robot = loaded if isinstance(loaded, Robot) else self._limb(name, entry, loaded)
        if entry.gripper:
            with _within("gripper.robot: "):
                gripper = self._load(entry.gripper.robot)
                if isinstance(gripper, Humanoid):
                    raise InputError(f'"{entry.gripper.robot}" has several arms. Name a gripper or a hand.')
                robot = with_gripper(robot, gripper, entry.gripper.pose())
        arm, robot = outfit(name, entry, robot)
        self.arms.append(arm)
        self.links += robot.links
        self.excluded += robot.excluded

    def _limb(self, name: str, entry: ArmEntry, whole: Humanoid) -> Robot:
        limb, key = entry.limb or name, (entry.robot, entry.base)
        if limb not in whole.arms:
            raise InputError(f'limb: "{entry.robot}" has no arm "{limb}". {suggest(limb, whole.arms)}')
        if key not in self._torsos:
            prefix = next(each for each in ("torso" + "_" * count for count in range(32)) if each not in self._names)
            self._names.add(prefix)
            self._torsos[key] = prefix, set()
            for link in renamed_links(whole.torso, lambda part: f"{prefix}/{part}"):
                pose = Pose.of(entry.base.pose().matrix @ link.pose.matrix) if link.parent == WORLD else link.pose
                self.links.append(link.but(pose=pose))
        prefix, used = self._torsos[key]
        if limb in used:
            raise InputError(f'limb: another arm is the "{limb}" of this robot already.')
        used.add(limb)
        robot, torso = whole.arms[limb], {link.name for link in whole.torso}
        own = {link.name for link in robot.links}
        for pair in (*whole.excluded, *(pair[::-1] for pair in whole.excluded)):
            if pair[0] in torso and pair[1] in own:
                self.excluded.append((f"{prefix}/{pair[0]}", f"{name}/{pair[1]}"))
        return robot

    def find_link(self, name: str, field: str) -> str:
        """A link's full name."""
        owners: dict[str, list[str]] = {}
        for link in self.links:
            owner, _, short = link.name.partition("/")
            owners.setdefault(owner, []).append(short)
        return _find_link(name, owners, field)


def _find_link(name: str, owners: Mapping[str, list[str]], field: str) -> str:
    owner, _, link = name.partition("/")
    if owner not in owners and len(owners) == 1:
        owner, link = next(iter(owners)), name
    if owner not in owners:
        raise InputError(f'{field}: "{name}" is neither "world" nor <arm>/<link>. Arms: {", ".join(owners)}.')
    if link not in owners[owner]:
        raise InputError(f'{field}: no link "{link}" on arm "{owner}". {suggest(link, owners[owner])}')
    return f"{owner}/{link}"


def _camera(entry: CameraEntry, parts: _Parts, field: str) -> Camera:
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
        distortion=entry.distortion,
        parent=WORLD if entry.parent == WORLD else parts.find_link(entry.parent, f"{field}.parent"),
        parent_from_camera=parent_from_camera.tolist(),
    )
