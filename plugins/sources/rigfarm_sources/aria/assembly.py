"""Bringing frames, trajectory and hands onto one clock."""

from pathlib import Path

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import HEAD, SIDES, Floats, Person, RecordedCamera, Recording, tracked_hand, tracking_notices
from rigfarm_sources.aria import files
from rigfarm_sources.aria.calibration import Calibration, read_calibration
from rigfarm_sources.aria.footage import Footage, read_footage
from rigfarm_sources.aria.hands import HandTracking, read_hands
from rigfarm_sources.aria.lens import Rectified
from rigfarm_sources.aria.skeleton import joints_at
from rigfarm_sources.aria.trajectory import read_trajectories
from rigfarm_sources.episodes import choose

_NO_VIDEO = "no video: put the .vrs file, or the MP4 that Aria's vrs_to_mp4 makes of it, beside the MPS files."
_ONE_RECORDING = "Both must come from one recording, and count on the device's clock."


def read_recording(path: Path, episode: int | None) -> Recording:
    """The longest part of the video for which the glasses were tracked without a break."""
    videos = files.videos_in(path)
    episode = choose(path, episode, range(len(videos) or 1))
    folder = files.folder_for(path, videos[episode] if videos else None)
    trajectory_file = folder.require(files.TRAJECTORY, "SLAM")
    hands_file = folder.require(files.HANDS, "hand tracking")
    pieces, tracking = read_trajectories(trajectory_file), read_hands(hands_file)
    tracked = f"{trajectory_file.name} from {_span(np.array([pieces[0].times[0], pieces[-1].times[-1]]))}"
    if not any(piece.covers(tracking.times).any() for piece in pieces):
        raise InputError(
            f"{hands_file}: the hands' times miss the trajectory: they run from {_span(tracking.times)}, and "
            f"{tracked}. {_ONE_RECORDING}{'' if videos else f' There is also {_NO_VIDEO}'}"
        )
    if not videos:
        raise InputError(f"{path}: {_NO_VIDEO}")
    footage = read_footage(videos[episode])
    calibration = _calibration(folder, footage)
    taken = calibration.exposure_times(footage.stamps)
    trajectory = max(pieces, key=lambda piece: piece.covers(taken).sum())
    if len(np.unique(footage.stamps[usable := trajectory.covers(taken)])) < 2:
        raise InputError(
            f"{footage.path}: the frames' times miss the trajectory: they run from {_span(taken)}, and {tracked}. "
            + _ONE_RECORDING
        )
    chosen, fps = footage.steady(usable)
    times, repeated = taken[chosen], np.diff(chosen, prepend=-1) == 0
    images = Rectified(footage.frames, chosen, calibration.lens(float(np.median(times)), footage.size), footage.turned)
    world_from_sensor = trajectory.world_from_device(times) @ calibration.device_from_sensor(times)
    hands = {}
    for side in SIDES:
        poses, confidence = joints_at(times, tracking, side, trajectory)
        hands[side] = tracked_hand(poses, confidence * ~repeated[:, None], fps)
    person = Person(
        size=footage.size, world_from_camera=world_from_sensor @ images.lens.sensor_from_upright, hands=hands
    )
    notices = {
        f"Frames {chosen[0]} to {chosen[-1]} of the video's {len(taken)} are used, and counted from 0 again: that is "
        "its longest part with an unbroken trajectory.": not usable.all(),
        f"The camera dropped {repeated.sum()} frames. The frame before stands in for each.": repeated.any(),
        f"The lens is taken from {calibration.path.name}, since MPS's online calibration is absent.": (
            calibration.path.suffix.lower() != ".jsonl"
        ),
        f"{calibration.path.name} runs from {_span(calibration.times)}, and the frames from {_span(times)}. Is it "
        "this recording's?": calibration.times.any() and np.abs(calibration.times - np.median(times)).min() > 5,
        "The horizon is steep in most frames. Check that they are upright.": (
            np.median(np.abs(person.world_from_camera[:, 2, 0])) > 0.7
        ),
    }
    return Recording(
        path=footage.path,
        arms={},
        cameras={HEAD: RecordedCamera(images=images, K=images.K)},
        fps=fps,
        episode=episode,
        episodes=tuple(range(len(videos))),
        notices=(
            *footage.notices,
            *(notice for notice, applies in notices.items() if applies),
            *_without_fingers(hands_file, tracking),
            *tracking_notices(hands_file, hands),
        ),
        person=person,
    )


def _calibration(folder: files.Folder, footage: Footage) -> Calibration:
    if footage.factory_calibration and not folder.find(files.CALIBRATION[:1]):
        return read_calibration(footage.path, footage.factory_calibration)
    return read_calibration(folder.require(files.CALIBRATION, "SLAM, or add the factory_calibration.json"))


def _without_fingers(path: Path, tracking: HandTracking) -> list[str]:
    hand = tracking.hands["right"]
    if hand.device_from_wrist is not None:
        return []
    return [
        f"{path.name} has wrists and palms but no fingers, so it cannot show a grasp. "
        + "The palms are taken to face down. " * (hand.normal is None)
        + "MPS's newer hand_tracking_results.csv has fingers."
    ]


def _span(times: Floats) -> str:
    return f"{times[0]:.1f} to {times[-1]:.1f} s" if len(times) else "nowhere"
