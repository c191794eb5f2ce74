"""Any folder of frames and joints, described by a `recording.yaml`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rigfarm.errors import InputError, suggest
from rigfarm.model import RecordedArm, RecordedCamera, Recording, Rig, read_yaml, validate
from rigfarm_sources.folder_file import ArmEntry, CameraEntry, FolderFile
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
        return Recording(path=file, arms=arms, cameras=cameras, fps=described.fps)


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
        if name not in arms:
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
    return RecordedCamera(images=images, masks=masks, K=K, distortion=distortion, mount=entry.mount)


def _arm(entry: ArmEntry, file: Path, name: str, rig: Rig, frames: int) -> RecordedArm:
    arm, widths = rig.arm(name), None
    with _blaming(file, f"arms.{name}.joints"):
        table = read_table(file.parent, entry.joints, vector_is_frame=frames == 1 or len(arm.joints) > 1)
        joints = joint_positions(table, entry.joints.units, arm, rig)
    if entry.gripper:
        with _blaming(file, f"arms.{name}.gripper"):
            table = read_table(file.parent, entry.gripper, vector_is_frame=frames == 1)
            widths = gripper_widths(table, entry.gripper.units, arm)
    return RecordedArm(joints=joints, gripper=widths)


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
        for key, rows in (("joints", arm.joints), ("gripper", arm.gripper))
        if rows is not None
    }


def _check_counts(counts: Mapping[str, int], file: Path) -> None:
    (first, frames), *others = counts.items()
    for field, count in others:
        if count != frames:
            raise InputError(
                f"{file}: {field}: {count} frame{'s' * (count != 1)}, but {first} has {frames}. "
                "Every frame needs one image, one mask and one row of joints."
            )
