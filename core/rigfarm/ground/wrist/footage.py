"""One camera's pictures at the size that is worked with, and straightened if its lens is known."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import cv2
import numpy as np

from rigfarm.ground.tracks import Tracks, track
from rigfarm.ground.wrist.ride import Ride
from rigfarm.model import Array, Floats, Recording

LONG_SIDE = 640


class Footage:
    """Nothing is kept in memory."""

    def __init__(self, recordings: Sequence[Recording], name: str, long_side: int = LONG_SIDE) -> None:
        self._cameras = [recording.cameras[name] for recording in recordings]
        self.recorded = recorded = self._cameras[0]
        height, width, _ = next(recorded.images.read([0])).shape
        scale = min(long_side / max(width, height), 1)
        self.full_size, self.size = (width, height), (max(round(width * scale), 16), max(round(height * scale), 16))
        self.K: Floats | None = None
        """Of these pictures, where the recording gives the lens."""
        self._straightening = None
        if recorded.K is not None:
            x, y = np.divide(self.size, self.full_size)
            self.K = K = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]]) @ recorded.K
            if any(recorded.distortion):
                bend = np.array(recorded.distortion)
                self._straightening = cv2.initUndistortRectifyMap(K, bend, np.eye(3), K, self.size, cv2.CV_32FC1)

    def pinhole(self, focal: float) -> Floats:
        """The lens that was given, or else one of this focal length in long sides of the picture."""
        if self.K is not None:
            return self.K
        (width, height), pixels = self.size, focal * max(self.size)
        return np.array([[pixels, 0, (width - 1) / 2], [0, pixels, (height - 1) / 2], [0, 0, 1]])

    def pictures(self, episode: int, frames: Sequence[int]) -> Iterator[Array]:
        """RGB, at rising frames."""
        for picture in self._cameras[episode].images.read(frames):
            small = cv2.resize(picture, self.size, interpolation=cv2.INTER_AREA)
            if self._straightening:
                small = cv2.remap(small, *self._straightening, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            yield small

    def tracks(self, ride: Ride, tracker: Callable[[Iterable[Array], Sequence[int]], Tracks] = track) -> Tracks:
        """Through each run of a ride, with shots for frames."""
        parts, count = [], 0
        for episode in np.unique(ride.episodes).tolist():
            own = ride.episodes == episode
            pictures = self.pictures(episode, ride.frames[own].tolist())
            for run in np.unique(ride.runs[own]):
                shots = np.flatnonzero(ride.runs == run).tolist()
                found = tracker(islice(pictures, len(shots)), shots)
                parts.append((found.ids + count, found.frames, found.pixels))
                count += len(found.lengths)
        return Tracks.of(*(np.concatenate(column) for column in zip(*parts, strict=True)))
