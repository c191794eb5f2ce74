"""The largest differences between Rigfarm's reading of real MPS files and that of `projectaria-tools`."""

import numpy as np
from projectaria_tools.core import calibration, mps

from people import Pictures
from rigfarm.model import HAND_JOINTS
from rigfarm_sources.aria.calibration import read_calibration
from rigfarm_sources.aria.hands import read_hands
from rigfarm_sources.aria.lens import Rectified
from rigfarm_sources.aria.skeleton import joints_at
from rigfarm_sources.aria.trajectory import Trajectory, read_trajectories

PARTS = {"FINGERTIP": "tip", "PROXIMAL": "knuckle", "INTERMEDIATE": "intermediate_base", "DISTAL": "intermediate_tip"}


def largest(ours, theirs):
    assert np.shape(ours) == np.shape(theirs) and np.size(ours)
    return float(np.abs(np.subtract(ours, theirs)).max())


def poses(sample):
    """Entries of `world_from_device`, at every row."""
    for path in sorted(sample.glob("trajectory/*.csv")):
        [ours], theirs = read_trajectories(path), mps.read_closed_loop_trajectory(str(path))
        times = np.array([each.tracking_timestamp.total_seconds() for each in theirs])
        yield largest(ours.world_from_device(times), [each.transform_world_device.to_matrix() for each in theirs])


def landmarks(sample):
    """Metres, of each joint by the library's own name for it; and the wrists' axes against its normals."""
    for path in sorted(sample.glob("hand_tracking/hand_tracking_results*.csv")):
        ours, theirs = read_hands(path), mps.hand_tracking.read_hand_tracking_results(str(path))
        still = Trajectory(ours.times, np.tile([0.0, 0, 0, 1, 0, 0, 0], (len(ours.times), 1)), np.eye(4))
        for side in ("left", "right"):
            hands = [getattr(each, f"{side}_hand") for each in theirs]
            joints, confidence = joints_at(ours.times, ours, side, still)
            yield largest(confidence[:, 0], [hand.confidence if hand else 0 for hand in hands])
            joints, hands = joints[confidence[:, 0] > 0], [hand for hand in hands if hand]
            for name, landmark in mps.hand_tracking.HandLandmark.__members__.items():
                digit, *_, part = name.replace("PINKY", "LITTLE").split("_") * (1 + (name == "WRIST"))
                if name == "WRIST" or part in PARTS:
                    joint = HAND_JOINTS.index("wrist" if name == "WRIST" else f"{digit.lower()}_{PARTS[part]}")
                    expected = [hand.landmark_positions_device[int(landmark)] for hand in hands]
                    yield largest(joints[:, joint, :3, 3], expected)
            wrists = np.array([hand.transform_device_wrist.to_matrix() for hand in hands])
            yield largest(joints[:, 0, :3, :2], wrists[:, :3, :2] * (1 if side == "left" else -1, -1))
    for path in sorted(sample.glob("hand_tracking/wrist*.csv")):
        ours, theirs = read_hands(path), mps.hand_tracking.read_wrist_and_palm_poses(str(path))
        hands = [each.right_hand for each in theirs if each.right_hand and each.right_hand.confidence > 0]
        expected = [(hand.wrist_position_device, hand.palm_position_device) for hand in hands]
        yield largest(ours.hands["right"].landmarks, expected)


def _cameras(sample):
    for path in sorted(sample.glob("trajectory/*.jsonl")):
        ours = read_calibration(path)
        for record in mps.read_online_calibration(str(path)):
            [theirs] = [each for each in record.camera_calibs if each.get_label() == "camera-rgb"]
            yield ours, record.tracking_timestamp.total_seconds(), theirs


def mounts(sample):
    """Entries of `device_from_sensor`, in every record."""
    for ours, time, theirs in _cameras(sample):
        yield largest(ours.device_from_sensor(np.array([time]))[0], theirs.get_transform_device_camera().to_matrix())


def projections(sample):
    """Pixels, over the whole field of view in every record, at its own size and at that of a smaller video."""
    points = np.random.default_rng(0).uniform((-1, -1, 0.9), (1, 1, 1.5), (20, 3))
    for ours, time, theirs in _cameras(sample):
        margin = 32 * (theirs.get_image_size()[0] == 2880)
        smaller = theirs.rescale([704, 704], 0.25 if margin else 0.5, [margin, margin])
        for camera in (theirs, smaller):
            lens = ours.lens(time, tuple(camera.get_image_size()))
            yield largest(lens.project(points), [camera.project_no_checks(point) for point in points])


def rectified(sample):
    """The mean difference in grey levels between a picture that is rectified and turned here, and there."""
    ours, time, theirs = next(_cameras(sample))
    theirs, lens = theirs.rescale([352, 352], 0.125, [32, 32]), ours.lens(time, (352, 352))
    y, x = np.indices((352, 352))
    picture = np.uint8(128 + 100 * np.stack([np.sin(x / 5), np.sin(y / 4), np.sin((x + y) / 9)], axis=-1))
    pinhole = calibration.get_linear_camera_calibration(352, 352, lens.parameters[0])
    expected = np.rot90(calibration.distort_by_calibration(picture, pinhole, theirs), -1)
    [found] = Rectified(Pictures([picture]), np.array([0]), lens, turned=False).read([0])
    return float(np.abs(found * 1.0 - expected)[60:-60, 60:-60].mean())
