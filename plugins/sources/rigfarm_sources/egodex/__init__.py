"""Apple's EgoDex: `<n>.hdf5` with the poses of head, hands and body, beside `<n>.mp4`."""

from itertools import islice
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.model import HEAD, SIDES, Person, RecordedCamera, Recording, Rig, tracking_notices
from rigfarm_sources.egodex.layout import FPS, TRANSFORMS
from rigfarm_sources.egodex.reading import Episode, instruction_in, objects_in
from rigfarm_sources.egodex.writing import write_poses
from rigfarm_sources.episodes import choose
from rigfarm_sources.hdf5_files import SUFFIXES, episode_files, opened
from rigfarm_sources.video import Video

VIDEO = ".mp4"


class EgoDexSource:
    """Reads either file of an episode, or a task's folder of them."""

    name = "egodex"
    human = True

    def reads(self, path: Path) -> bool:
        """Whether it has `transforms`. What is named as EgoDex is claimed too, so that `read` can say what is amiss."""
        if not (first := next(iter(_files(path).values()), None) or _first_below(path)):
            return False
        try:
            with opened(first) as file:
                return TRANSFORMS in file
        except InputError:
            return first.stem.isdecimal() or (first.is_file() and _beside(first, VIDEO).is_file())

    def read(self, path: Path, rig: Rig | None = None, episode: int | None = None) -> Recording:
        """The recording, with z up."""
        if not (files := _files(path)) and (below := _first_below(path)):
            raise InputError(f"{path}: holds a folder for each task. Give one of them, such as {below.parent}.")
        episode = choose(path, episode, sorted(files))
        poses = files[episode]
        movie = path if path.suffix.lower() == VIDEO and path.is_file() else _beside(poses, VIDEO)
        if not poses.is_file():
            raise InputError(f"{poses}: missing. It holds the camera's and the hands' poses: put it beside the video.")
        with opened(poses) as file:
            stored = Episode(file, poses)
            if not movie.is_file():
                raise InputError(f"{movie}: missing. An EgoDex episode needs its MP4: put it beside {poses.name}.")
            video = Video(movie, str(poses), masks=False, exact=True)
            if len(video) != stored.length:
                raise InputError(
                    f"{movie}: the frame counts differ: it has {len(video)} frames, and {poses.name} has poses for "
                    f"{stored.length}. EgoDex has no timestamps to pair them by. Is it this episode's video, uncut?"
                )
            fps, K, labels = video.rate or FPS, stored.intrinsics(video.size), stored.labels()
            body, notices = stored.body()
            person = Person(
                size=video.size,
                world_from_camera=stored.camera(),
                hands={side: stored.hand(side, fps) for side in SIDES},
                body=body,
                objects=objects_in(labels),
                labels=labels,
            )
        if any(hand.confidence is None and hand.seen.any() for hand in person.hands.values()):
            notices += ("The file has no confidences, so a hand is taken to be seen wherever it has a pose.",)
        return Recording(
            path=poses,
            arms={},
            cameras={HEAD: RecordedCamera(images=video, K=K)},
            fps=fps,
            instruction=instruction_in(labels),
            episode=episode,
            episodes=tuple(sorted(files)),
            notices=notices + tracking_notices(poses, person.hands),
            person=person,
        )

    def write(self, recording: Recording, path: Path) -> None:
        """Write a person's recording as an `.hdf5`, which is all of it but the video."""
        write_poses(recording, path)


def _files(path: Path) -> dict[int, Path]:
    return episode_files(_beside(path, *SUFFIXES) if path.suffix.lower() == VIDEO and path.is_file() else path)


def _beside(path: Path, *suffixes: str) -> Path:
    """The file of the same stem, which may not exist."""
    twins = [path.with_suffix(each) for suffix in suffixes for each in (suffix, suffix.upper())]
    return next((twin for twin in twins if twin.is_file()), twins[0])


def _first_below(path: Path) -> Path | None:
    return min(islice(path.glob("*/[0-9]*.hdf5"), 100), default=None)
