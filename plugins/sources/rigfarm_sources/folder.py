"""Any folder of frames and joints, described by a `recording.yaml`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rigfarm.errors import InputError, suggest
from rigfarm.model import (
    WORLD,
    Dialect,
    Floats,
    RecordedArm,
    RecordedCamera,
    Recording,
    Rig,
    read_yaml,
    validate,
    with_mount,
)
from rigfarm_sources.folder_file import ArmEntry, CameraEntry, FolderFile, TableEntry
from rigfarm_sources.globs import find_files
from rigfarm_sources.intrinsics import read_intrinsics
from rigfarm_sources.pictures import open_pictures
from rigfarm_sources.readings import gripper_widths, joint_positions
from rigfarm_sources.tables import read_table

DESCRIPTIONS = ("recording.yaml", "recording.yml")


class FolderSource:
    """Reads a `recording.yaml` under any name, or the folder that has one."""

    name = "folder"

    def reads(self, path: Path) -> bool:
        """Whether this is a YAML file, or a folder with a `recording.yaml`."""
        if path.is_dir():
            return any((path / name).is_file() for name in DESCRIPTIONS)
        return path.suffix.lower() in (".yaml", ".yml") or path.name.lower().startswith(DESCRIPTIONS)

    def read(self, path: Path, rig: Rig, episode: int | None = None) -> Recording:
        """The recording, in metres and radians."""
        file = _description(path)
        if episode not in (None, 0):
            raise InputError(f"{file}: no episode {episode}; this file describes one, episode 0.")
        described = validate(FolderFile, read_yaml(file), file)
        _check_arm_names(described, rig, file)
        cameras = {name: _camera(entry, file, f"cameras.{name}") for name, entry in described.cameras.items()}
        counts = _picture_counts(cameras)
        frames = next(iter(counts.values()))
        arms = {name: _arm(entry, file, name, rig, frames) for name, entry in described.arms.items()}
        _check_counts(counts | _row_counts(arms), file)
        for name, camera in cameras.items():
            # Stills and masks are for fixed cameras. Of a video, the rig, the name or the pictures must tell.
            if not described.cameras[name].mount and described.fps and not camera.masks:
                cameras[name] = with_mount(name, camera, rig)
        return Recording(
            path=file,
            arms=arms,
            cameras=cameras,
            fps=described.fps,
            instruction=described.instruction,
            dialect=_dialect(described, rig),
        )


def _description(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in DESCRIPTIONS:
        if (path / name).is_file():
            return path / name
    raise InputError(f"{path}: holds no recording.yaml. Write one, or give the path of the YAML file itself.")


@contextmanager
def _blaming(file: Path, field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {field}: {error}") from error
    except OSError as error:
        raise InputError(f"{file}: {field}: {error.filename}: {error.strerror}.") from error


def _check_arm_names(described: FolderFile, rig: Rig, file: Path) -> None:
    named = {f"arms.{name}": name for name in described.arms}
    named |= {f"cameras.{name}.mount": entry.mount for name, entry in described.cameras.items() if entry.mount}
    arms = [arm.name for arm in rig.arms]
    for field, name in named.items():
        if name not in arms and not (name == WORLD and field.endswith(".mount")):
            raise InputError(f'{file}: {field}: the rig "{rig.name}" has no arm "{name}". {suggest(name, arms)}')


def _camera(entry: CameraEntry, file: Path, field: str) -> RecordedCamera:
    masks, K = None, None
    distortion: tuple[float, ...] = ()
    with _blaming(file, f"{field}.images"):
        images = open_pictures(find_files(file.parent, entry.images), f"{file}: {field}.images", masks=False)
    if entry.masks:
        with _blaming(file, f"{field}.masks"):
            masks = open_pictures(find_files(file.parent, entry.masks), f"{file}: {field}.masks", masks=True)
            if masks.size != images.size:
                sizes = ["{}x{}".format(*each.size) for each in (masks, images)]
                raise InputError(f"{masks.label(0)} is {sizes[0]}, but the images are {sizes[1]}. Resize the masks.")
    if entry.intrinsics:
        with _blaming(file, f"{field}.intrinsics"):
            first, *others = find_files(file.parent, entry.intrinsics)
            if others:
                raise InputError(f'"{entry.intrinsics}" matches {len(others) + 1} files. Name one.')
            K, distortion = read_intrinsics(first, images.size)
    mount = None if entry.mount == WORLD else entry.mount
    return RecordedCamera(images=images, masks=masks, K=K, distortion=distortion, mount=mount)


def _arm(entry: ArmEntry, file: Path, name: str, rig: Rig, frames: int) -> RecordedArm:
    arm = rig.arm(name)

    def joints(key: str, given: TableEntry) -> Floats:
        with _blaming(file, f"arms.{name}.{key}"):
            table = read_table(file.parent, given, vector_is_frame=frames == 1 or len(arm.joints) > 1)
            return joint_positions(table, given.units, arm, rig)

    def widths(key: str, given: TableEntry) -> Floats | None:
        with _blaming(file, f"arms.{name}.{key}"):
            return gripper_widths(read_table(file.parent, given, vector_is_frame=frames == 1), given.units, arm)

    return RecordedArm(
        joints=joints("joints", entry.joints),
        gripper=widths("gripper", entry.gripper) if entry.gripper else None,
        commands=joints("commands", entry.commands) if entry.commands else None,
        gripper_commands=widths("gripper_commands", entry.gripper_commands) if entry.gripper_commands else None,
    )


def _dialect(described: FolderFile, rig: Rig) -> Dialect:
    tables = [table for arm in described.arms.values() for table in (arm.joints, arm.gripper) if table]
    units = {unit for table in tables for unit in table.units}
    channels = {"angles": "deg" if "deg" in units else "rad", "lengths": "mm" if "mm" in units else "m"}
    return Dialect.model_validate({"rate": max(round(described.fps or rig.rate), 1), "channels": channels})


def _picture_counts(cameras: Mapping[str, RecordedCamera]) -> dict[str, int]:
    return {
        f"cameras.{name}.{key}": len(frames)
        for name, camera in cameras.items()
        for key, frames in (("images", camera.images), ("masks", camera.masks))
        if frames is not None
    }


def _row_counts(arms: Mapping[str, RecordedArm]) -> dict[str, int]:
    return {
        f"arms.{name}.{key}": len(rows)
        for name, arm in arms.items()
        for key in ArmEntry.model_fields
        if (rows := getattr(arm, key)) is not None
    }


def _check_counts(counts: Mapping[str, int], file: Path) -> None:
    (first, frames), *others = counts.items()
    for field, count in others:
        if count != frames:
            raise InputError(
                f"{file}: {field}: {count} frame{'s' * (count != 1)}, but {first} has {frames}. "
                "Every frame needs one image, one mask and one row of joints."
            )
