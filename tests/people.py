"""A made-up person's recording whose truth is known, and a writer of EgoDex that owes nothing to the reader."""

from dataclasses import dataclass
from pathlib import Path

import av
import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from recordings import write_video
from rigfarm.model import HEAD, BodyJoint, Person, RecordedCamera, Recording, TrackedHand, look_at, transform

FINGERS = [f"{name}Finger" for name in ("Index", "Middle", "Ring", "Little")]
PARTS = ["Metacarpal", "Knuckle", "IntermediateBase", "IntermediateTip", "Tip"]
KEYS = ["Hand", *(f"Thumb{part}" for part in PARTS[1:]), *(finger + part for finger in FINGERS for part in PARTS)]
DOTS = np.array([(x, y, 0.7) for x in (-0.22, 0.03, 0.26) for y in (0.3, 0.48, 0.75)])
"""White spots on a dark table, which is all that the frames show."""


@dataclass(frozen=True)
class Pictures:
    """Frames in memory."""

    frames: list

    def __len__(self):
        return len(self.frames)

    def read(self, indices):
        return (self.frames[index] for index in indices)

    def label(self, index):
        return f"frame {index}"


def recording_of(frames, K, world_from_camera, hands, fps=30, body=None):
    """From pinhole frames (a list, or `Frames`), and for either side `world_from_joint` (frames x 25 x 4 x 4)."""
    images, count = frames if hasattr(frames, "read") else Pictures(frames), len(frames)
    tracked = {
        side: TrackedHand(
            world_from_joint=hands.get(side, np.tile(np.eye(4), (count, 25, 1, 1))),
            confidence=np.full((count, 25), 0.9 * (side in hands)),
            seen=np.full(count, side in hands),
            bridged=np.zeros(count, bool),
        )
        for side in ("left", "right")
    }
    size = next(images.read([0])).shape[1::-1]
    person = Person(size=size, world_from_camera=np.asarray(world_from_camera), hands=tracked, body=body or {})
    cameras = {HEAD: RecordedCamera(images=images, K=np.asarray(K, float))}
    return Recording(path=Path("made-up"), arms={}, cameras=cameras, fps=fps, person=person)


def hand_pose(side, world_from_wrist, curl):
    """25 joints' poses, with each bent by `curl` radians."""
    thumbs_side, poses = 1 if side == "right" else -1, [np.eye(4)]
    digits = [((0.06, 0.03, 0.045), 0.4, (0.03, 0.025))]
    digits += [((0.09, 0, across), 0.3, (0.04, 0.025, 0.02)) for across in (0.025, 0.005, -0.015, -0.035)]
    for second, share, bones in digits:
        second = np.multiply(second, (1, 1, thumbs_side))
        poses += [transform(share * second), transform(second, Rotation.from_euler("z", curl).as_matrix())]
        for length in bones:
            poses.append(poses[-1] @ transform((length, 0, 0), Rotation.from_euler("z", curl).as_matrix()))
    return world_from_wrist @ np.array(poses)


def pixels_of(points, K, world_from_camera):
    seen = (points - world_from_camera[:3, 3]) @ world_from_camera[:3, :3] @ np.transpose(K)
    return seen[:, :2] / seen[:, 2:]


def person(frames=16, size=(96, 72), fps=30):
    """The head turns at up to 30° a second, and the hands move at up to 0.4 m/s as they close."""
    times, (width, height) = np.arange(frames) / fps, size
    K = np.array([[0.55 * width, 0, width / 2 + 1], [0, 0.55 * width, height / 2 - 2], [0, 0, 1]])
    head = [
        look_at((0.04 * np.sin(2 * t), 0.02 * t, 1.2), (0.15 * np.sin(3 * t), 0.5, 0.7), (0.1, 0, 1)) for t in times
    ]
    hands = {}
    for side, x in (("left", -0.2), ("right", 0.15)):
        palm_down = [
            Rotation.from_euler("xz", (-np.pi / 2 + x * t, np.pi / 2 + x + 0.5 * t)).as_matrix() for t in times
        ]
        places = [(x + 0.1 * np.sin(3 * t + x), 0.3 + 0.1 * t, 0.85 + 0.3 * x * np.cos(4 * t)) for t in times]
        hands[side] = np.array(
            [
                hand_pose(side, transform(*at), 0.3 + 0.2 * np.sin(3 * t))
                for t, *at in zip(times, places, palm_down, strict=True)
            ]
        )
    pictures = []
    for pose in head:
        x, y = pixels_of(DOTS, K, pose).T[..., None]
        across, down = (
            np.exp(-(((np.arange(n) - at) / (width / 100)) ** 2) / 2) for n, at in ((width, x), (height, y))
        )
        pictures.append((20 + (down.T @ across)[..., None] * (220, 200, 180)).astype(np.uint8))
    elbow = BodyJoint(world_from_joint=hands["right"][:, 0] @ transform((-0.25, 0, 0)), confidence=np.ones(frames))
    return recording_of(pictures, K, head, hands, fps, {"right_forearm": elbow})


def dot_errors(frame, K, world_from_camera):
    """Pixels between each spot in a frame and where it should be."""
    reach, errors = max(round(frame.shape[1] / 25), 4), []
    for expected in pixels_of(DOTS, K, world_from_camera):
        left, top = expected.round().astype(int) - reach
        light = np.maximum(frame[top : top + 2 * reach + 1, left : left + 2 * reach + 1, 1] - 50.0, 0)
        y, x = (np.indices(light.shape) * light).sum(axis=(1, 2)) / light.sum()
        errors.append(np.hypot(*(expected - (left + x, top + y))))
    return np.array(errors)


def y_up(poses):
    """ARKit's world from one with z up: (x, y, z) becomes (x, z, -y)."""
    return poses[..., [0, 2, 1, 3], :] * np.array([1, 1, -1, 1])[:, None]


def egodex(place, given=None, number=0, confidences=True, **attributes):
    """The `.hdf5`'s folder."""
    given = given or person()
    truth, images = given.person, given.cameras[HEAD].images
    write_video(place / f"{number}.mp4", list(images.read(range(len(images)))), given.fps)
    joints = {
        side + key: (hand.world_from_joint[:, n], hand.confidence[:, n])
        for side, hand in truth.hands.items()
        for n, key in enumerate(KEYS)
    }
    if elbow := truth.body.get("right_forearm"):
        joints["rightForearm"] = elbow.world_from_joint, elbow.confidence
    with h5py.File(place / f"{number}.hdf5", "w") as file:
        file["camera/intrinsic"] = np.float32(given.cameras[HEAD].K)
        file["transforms/camera"] = np.float32(y_up(truth.world_from_camera))
        for key, (poses, confidence) in joints.items():
            # On the right, the fingers are along -x and the palm faces -y.
            file[f"transforms/{key}"] = np.float32(y_up(poses) * ((-1, -1, 1, 1) if key[0] == "r" else 1))
            if confidences:
                file[f"confidences/{key}"] = np.float32(confidence)
        file.attrs.update(attributes)
    return place


def conversion_errors(truth, path):
    """The worst metres of any joint or the camera, and pixels of any spot, in EgoDex files read with h5py and PyAV."""
    with h5py.File(path) as file:
        stored = {key: np.array(poses, float) for key, poses in file["transforms"].items()}
        K = np.array(file["camera/intrinsic"], float)
    expected = {"camera": truth.person.world_from_camera} | {
        side + key: hand.world_from_joint[:, n]
        for side, hand in truth.person.hands.items()
        for n, key in enumerate(KEYS)
    }
    metres = max(np.linalg.norm((stored[key] - y_up(each))[:, :3, 3], axis=1).max() for key, each in expected.items())
    with av.open(str(path.with_suffix(".mp4"))) as video:
        frames = zip(video.decode(video=0), np.linalg.inv(y_up(np.eye(4))) @ stored["camera"], strict=True)
        return metres, np.max([dot_errors(frame.to_ndarray(format="rgb24"), K, pose) for frame, pose in frames])
