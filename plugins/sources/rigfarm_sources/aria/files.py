"""Finding a recording's video and MPS files, in the layouts that Aria's tools and datasets use."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm_sources.globs import numeric_order
from rigfarm_sources.pictures import VIDEOS

VRS = ".vrs"
TRAJECTORY = ("closed_loop_trajectory*.csv", "open_loop_trajectory*.csv")
HANDS = ("hand_tracking_results*.csv", "wrist_and_palm_poses*.csv")
CALIBRATION = ("online_calibration*.jsonl", "*calib*.json")
_DEPTHS = ("", "*/", "mps*/*/")
_MOST_MATCHES = 1000


@dataclass(frozen=True)
class Folder:
    """Where one recording's MPS files are."""

    path: Path

    def find(self, patterns: tuple[str, ...]) -> Path | None:
        """The file of the first pattern that matches. Of several in one folder, the first by name."""
        for pattern in patterns:
            matches = (each for depth in _DEPTHS for each in self.path.glob(depth + pattern))
            found = sorted(each for each in islice(matches, _MOST_MATCHES) if _is_file(each))
            if found and found[0].parent != found[-1].parent:
                raise InputError(
                    f"{self.path}: holds the files of several recordings, such as {found[0]} and {found[-1]}. "
                    "Give one recording's own folder, or name each MPS folder mps_<video's name>_vrs."
                )
            if found:
                return found[0]
        return None

    def require(self, patterns: tuple[str, ...], what: str) -> Path:
        """The same, of a file that must be there."""
        if (found := self.find(patterns)) is None:
            raise InputError(f"{self.path}: no {patterns[0].replace('*', '')} in or below it. Ask MPS for {what}.")
        return found


def is_recording(path: Path) -> bool:
    """Whether it is a VRS file, a folder with one or with MPS files, or a video in such a folder."""
    if path.is_file() and path.suffix.lower() not in VIDEOS:
        return path.suffix.lower() == VRS
    if path.is_file() and path.with_suffix(".hdf5").exists():
        return False
    folder = path if path.is_dir() else path.parent
    patterns = [f"*{VRS}", *(depth + pattern for pattern in (*TRAJECTORY, *HANDS) for depth in _DEPTHS)]
    return any(any(folder.glob(pattern)) for pattern in patterns)


def videos_in(path: Path) -> list[Path]:
    """A file is its own. A folder has its VRS files, or else its exported videos; MPS's folder has those beside it."""
    if path.is_file():
        return [path]
    files = sorted(path.iterdir(), key=lambda each: numeric_order(each.with_suffix("")))
    above = path.resolve().parent
    if (name := path.resolve().name).startswith("mps"):
        files += [each for each in sorted(above.iterdir()) if name in ("mps", _mps_name(each))]
    kinds = ([each for each in files if each.suffix.lower() in kind and _is_file(each)] for kind in ((VRS,), VIDEOS))
    return next((found for found in kinds if found), [])


def folder_for(path: Path, video: Path | None) -> Folder:
    """The folder that MPS named after the video, or else the one that was given."""
    own = video and video.with_name(_mps_name(video))
    if own and own.is_dir():
        return Folder(own)
    folder = path if path.is_dir() else path.parent
    if video and video.suffix.lower() == VRS and (others := sorted(folder.glob("mps_*_vrs"))):
        raise InputError(f"{own}: missing, and {others[0].name} is another recording's. Run MPS on {video.name}.")
    return Folder(folder)


def _mps_name(video: Path) -> str:
    return f"mps_{video.stem}_vrs"


def _is_file(path: Path) -> bool:
    return path.is_file() and not path.name.startswith("._")
