"""Images and masks, as files or as a video."""

from collections.abc import Sequence
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm_sources.image_files import ImageFiles
from rigfarm_sources.video import Video

VIDEOS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi")


def open_pictures(files: Sequence[Path], origin: str, masks: bool) -> ImageFiles | Video:
    """Frames that have been checked as far as is quick. `origin` begins the message of a fault that is found later."""
    videos = [file for file in files if file.suffix.lower() in VIDEOS]
    if videos and len(files) > 1:
        raise InputError(f"{videos[0]}: a video among {len(files)} files. Name one video, or only image files.")
    return Video(videos[0], origin, masks) if videos else ImageFiles(files, origin, masks)
