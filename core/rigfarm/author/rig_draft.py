"""`rig new`: from a robot's description to a rig file that runs as it is."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rigfarm.author.arranging import arranged
from rigfarm.author.likeness import read_like, resembling
from rigfarm.author.motor_calibration import calibrated
from rigfarm.author.rig_text import rig_text
from rigfarm.errors import InputError
from rigfarm.model import Humanoid, Rig, Robot, write_atomically
from rigfarm.model.assembly import assemble
from rigfarm.model.rig_file import ArmEntry, GripperEntry, RigFile
from rigfarm.registry import Registry


@dataclass(frozen=True)
class RigDraft:
    """A rig file that was written, and what its owner should know about it."""

    path: Path
    notes: tuple[str, ...]


def new_rig(
    registry: Registry,
    model: str | Path,
    out: Path,
    gripper: str | Path | None = None,
    arms: int | None = None,
    like: Path | None = None,
    motor_calibration: Sequence[Path] = (),
) -> RigDraft:
    """Write a rig for a robot that is given by name or by the path of its description. No other file is replaced."""
    if out.is_dir():
        raise InputError(f"--out: {out} is a folder. Name a file, such as {out / 'my-rig.yaml'}.")
    robots: dict[str, Robot | Humanoid] = {}

    def written(given: str | Path) -> str:
        """What the file calls a robot."""
        name = str(given)
        name = name if name in registry.robots else _path_from(out.parent, registry.robot_path(name))
        robots[name] = registry.robot(str(given))
        return name

    def built(file: RigFile) -> Rig:
        return assemble(file, out, lambda name, folder: robots[name])

    entry = ArmEntry(robot=written(model), gripper=GripperEntry(robot=written(gripper)) if gripper else None)
    robot = robots[entry.robot]
    if isinstance(robot, Robot) and not robot.joints:
        raise InputError(f"{model}: it has no arm joints. Give it as --gripper, with an arm for MODEL.")
    if entry.gripper and not _grasps(robots[entry.gripper.robot]):
        raise InputError(f"--gripper: {gripper} is not one gripper or hand.")
    file = RigFile(version=1, arms=dict.fromkeys(_arm_names(robot, arms, model), entry))
    # What can be wrong with the user's files comes before the search for a home pose, which takes seconds.
    channels, remarks = calibrated(built(file), motor_calibration)
    file = file.but(channels=channels)
    recording = read_like(registry.sources, like, file, built) if like else None
    file, found = arranged(file, built, doubled=isinstance(robot, Robot) and arms == 2)
    remarks += found
    if recording:
        file, found = resembling(file, built, recording)
        remarks += found
    rig = built(file)
    notes = [note for each in robots.values() for note in _notes(each)] + remarks
    if not any(arm.grip for arm in rig.arms):
        notes.append("The arm has no gripper: it can be calibrated, but does no task until --gripper gives it one.")
    _write(out, rig_text(file, rig, notes := list(dict.fromkeys(notes)), copied=bool(recording)))
    return RigDraft(out, tuple(notes))


def _grasps(robot: Robot | Humanoid) -> bool:
    return isinstance(robot, Robot) and bool(robot.gripper or robot.hand)


def _notes(robot: Robot | Humanoid) -> list[str]:
    limbs = robot.arms.values() if isinstance(robot, Humanoid) else ()
    return [*robot.notes, *(note for limb in limbs for note in limb.notes)]


def _arm_names(robot: Robot | Humanoid, count: int | None, model: str | Path) -> list[str]:
    if isinstance(robot, Humanoid):
        if count not in (None, len(robot.arms)):
            raise InputError(f"--arms: {model} has {len(robot.arms)} arms of its own. Leave the option out.")
        return list(robot.arms)
    if count not in (None, 1, 2):
        raise InputError(f"--arms: {count} is not a choice. Choices: 1, 2.")
    return ["left", "right"] if count == 2 else ["arm"]


def _path_from(folder: Path, model: Path) -> str:
    """Relative where the two may move together, as in one project."""
    folder, model = folder.resolve(), model.expanduser().absolute()
    if not any(model.is_relative_to(each) for each in (folder, *folder.parents) if each.parent != each):
        return model.as_posix()
    relative = Path(os.path.relpath(model, folder)).as_posix()
    # A bare file name could be taken for a robot's name.
    return relative if "/" in relative else f"./{relative}"


def _write(out: Path, text: str) -> None:
    try:
        if out.exists() and out.read_bytes() != text.encode():
            raise InputError(f"--out: {out} exists, and may hold your changes. Remove it, or choose another name.")
        write_atomically(out, text)
    except OSError as error:
        raise InputError(f"--out: {out} cannot be written: {error.strerror}.") from error
