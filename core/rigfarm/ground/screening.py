"""What is wrong with a recording at a glance, before any time is spent on it."""

from collections.abc import Sequence

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Frames, Recording, Rig

GLANCES = 5
BLACK, FLAT = 16, 6
"""Levels of 255: what a black picture stays under, and what a blank one differs by."""
STILL = 0.02
"""Radians or metres that no joint of a robot which stands goes through."""
LEAST_COVER, MOST_COVER = 0.0005, 0.75


def screen(recordings: Sequence[Recording], rig: Rig) -> dict[str, str]:
    """Refuse what cannot be calibrated. The result says of each camera that shows nothing why that is."""
    first = recordings[0]
    if not any(link.visuals for link in rig.links):
        raise InputError(f'The rig "{rig.name}" has no visual shapes to compare with pictures.')
    if not first.cameras:
        raise InputError(f"{first.path}: it has no cameras. Calibration needs pictures of the robot.")
    for other in recordings[1:]:
        if _layout(other) != _layout(first):
            raise InputError(
                f"{other.path}: episode {other.episode} has other arms, cameras or picture sizes than episode "
                f"{first.episode}. Give only episodes of one workcell."
            )
    for name, camera in first.cameras.items():
        if camera.masks and not camera.mount:
            _check_masks(camera.masks, f"{first.path}: cameras.{name}.masks")
    if not any(camera.masks for camera in first.cameras.values()):
        _check_motion(recordings)
    blind = {name: why for name, camera in first.cameras.items() if not camera.masks and (why := _blind(camera.images))}
    if len(blind) == len(first.cameras):
        name, why = next(iter(blind.items()))
        raise InputError(f"{first.path}: cameras.{name}: {why} No other camera shows anything either.")
    return blind


def _layout(recording: Recording) -> object:
    return set(recording.arms), {name: next(each.images.read([0])).shape for name, each in recording.cameras.items()}


def _glances(frames: Frames, count: int = GLANCES) -> list[Array]:
    indices = np.unique(np.linspace(0, len(frames) - 1, count).astype(int)).tolist()
    return [picture[::4, ::4].copy() for picture in frames.read(indices)]


def _check_masks(masks: Frames, field: str) -> None:
    covers = [mask.mean() for mask in _glances(masks, 4 * GLANCES)]
    if max(covers) < LEAST_COVER:
        raise InputError(f"{field}: they are black, or nearly. Masks are white on the robot and black elsewhere.")
    if min(covers) > MOST_COVER:
        raise InputError(f"{field}: each is mostly white. Masks are white on the robot only: invert them.")


def _check_motion(recordings: Sequence[Recording]) -> None:
    rows = [np.vstack([each.arms[name].joints for each in recordings]) for name in recordings[0].arms]
    if (most := max(np.ptp(each, axis=0).max() for each in rows)) < STILL:
        raise InputError(
            f"{recordings[0].path}: the robot never moves: no joint turns by more than {np.degrees(most):.1f}°. "
            "Cameras are found by what moves with the joints. Give an episode in which the arm sweeps the table, "
            "and check that these are the joints' readings."
        )


def _blind(images: Frames) -> str:
    pictures = _glances(images)
    lows, highs = np.transpose([np.quantile(each.max(axis=2), (0.002, 0.998)) for each in pictures])
    if highs.max() < BLACK:
        return "its pictures are black. Take off the lens cap, and check the cable and the exposure."
    if (highs - lows).max() < FLAT:
        return "its pictures are blank. Check that nothing covers it, and its exposure."
    return ""
