"""Any person's recording as the files of first-generation Aria glasses. It owes nothing to their reader."""

import json
import struct

import av
import cv2
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation, RotationSpline

from people import person, y_up
from rigfarm.model import HEAD, transform

START = 150.0
"""Seconds on the device's clock at the first frame."""
LENS = np.array([1216.0, 1458.3, 1431.6, 0.4, -0.45, 0.04, 1.3, -1.77, 0.65, 6e-4, -4e-4, -1e-3, 6e-4, 2e-3, -9e-4])
"""For the whole sensor, of 2880 pixels a side."""
DEVICE_FROM_SENSOR = transform((-0.004, -0.012, -0.005), Rotation.from_rotvec((0.67, 0.07, 0.09)).as_matrix())
UPRIGHT_FROM_SENSOR = transform(rotation=[[0, -1, 0], [1, 0, 0], [0, 0, 1]])
JOINT_OF_LANDMARK = [4, 9, 14, 19, 24, 0, 2, 3, 6, 7, 8, 11, 12, 13, 16, 17, 18, 21, 22, 23]
DEVICE = {
    "Serial": "0",
    "DeviceClassInfo": {"DeviceClass": "Aria", "BuildVersion": "DVT-S"},
    "OriginSpecification": {"ChildLabel": "camera-slam-left", "Type": "Custom"},
}
LAG = 0.004
"""Seconds by which the frames' stamps are early."""


def aria(place, given=None, *, side=352, video="mp4", hands="v2", calibration="online", every=1, up="z"):
    """Write `given`, by default `people.person()`, and return the folder. What its frames do not show is black.

    `side` is the fisheye's size: 1408, or that divided by a whole number. `video` is "mp4" as `vrs_to_mp4` writes it,
    "sideways" with a table of times, or "vrs", which needs 1408.
    `hands` is "v1", "v2", "wrists" or "wrists_v2", with a row for `every`
    nth frame. `calibration` is "online", "old" (for the whole sensor, with no size) or "factory".
    """
    given = given or person()
    truth, camera = given.person, given.cameras[HEAD]
    times = START + np.arange(len(camera.images)) / given.fps
    mps = place / "mps_take_vrs"
    for folder in ("slam", "hand_tracking"):
        (mps / folder).mkdir(parents=True, exist_ok=True)
    world_from_device = truth.world_from_camera @ UPRIGHT_FROM_SENSOR @ np.linalg.inv(DEVICE_FROM_SENSOR)
    _trajectory(mps / "slam/closed_loop_trajectory.csv", times, world_from_device, up)
    _hands(mps / "hand_tracking", times, np.linalg.inv(world_from_device), truth.hands, hands, every)
    factory = json.dumps(_calibration(LENS) | DEVICE)
    if calibration != "factory":
        new = calibration == "online"
        record = _calibration(_binned(1408), TimeOffsetSec_Device_Camera=-LAG) if new else _calibration(LENS)
        record |= {"ImageSizes": [[1408, 1408]]} if new else {}
        lines = [json.dumps(record | {"tracking_timestamp_us": round(t * 1e6)}) for t in times[::3]]
        (mps / "slam/online_calibration.jsonl").write_text("\n".join(lines) + "\n")
    elif video != "vrs":
        (mps / "factory_calibration.json").write_text(factory)
    stamps = np.round((times - LAG * (calibration == "online")) * 1e9).astype(int).tolist()
    lookup = _lookup(side, camera.K)
    frames = (cv2.remap(frame, lookup, None, cv2.INTER_LINEAR) for frame in camera.images.read(range(len(times))))
    if video == "vrs":
        _vrs(place / "take.vrs", frames, stamps, side, given.fps, factory)
    elif video == "mp4":
        write_mp4(place / "take.mp4", (np.rot90(frame, -1) for frame in frames), side, given.fps, str(stamps))
    else:
        write_mp4(place / "take.mp4", frames, side, given.fps)
        (place / "timestamps.csv").write_text("\n".join(["timestamp_ns", *map(str, stamps)]) + "\n")
    return place


def write_mp4(path, frames, side, fps, description=""):
    with av.open(str(path), "w") as video:
        video.metadata["description"] = description
        stream = video.add_stream("libx264", rate=round(fps), options={"crf": "14", "preset": "ultrafast"})
        stream.width = stream.height = side
        for frame in frames:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), format="rgb24")))
        video.mux(stream.encode(None))


def _binned(side):
    scale = side / 2816
    return np.array([LENS[0] * scale, *((LENS[1:3] - 31.5) * scale - 0.5), *LENS[3:]])


def _lookup(side, K):
    """The pinhole's pixel for each of the sensor's, by undoing the lens."""
    lens = _binned(side)
    (p0, p1), (s0, s1, s2, s3) = lens[9:11], lens[11:]
    v, u = (np.indices((side, side)) - lens[[2, 1], None, None]) / lens[0]
    x, y = u, v
    for _ in range(4):
        r2 = x * x + y * y
        x, y = (
            u - (2 * x * x + r2) * p0 - 2 * x * y * p1 - s0 * r2 - s1 * r2 * r2,
            v - (2 * y * y + r2) * p1 - 2 * x * y * p0 - s2 * r2 - s3 * r2 * r2,
        )
    angles, radius = np.linspace(0, 1.1, 4000), np.hypot(x, y)
    angle = np.interp(radius, angles + sum(k * angles ** (2 * n + 3) for n, k in enumerate(lens[3:9])), angles)
    rays = np.stack([x * np.tan(angle) / radius, y * np.tan(angle) / radius, np.ones_like(x)], axis=-1)
    return np.float32(rays @ (K @ UPRIGHT_FROM_SENSOR[:3, :3])[:2].T)


def _calibration(lens, **more):
    *xyz, w = Rotation.from_matrix(DEVICE_FROM_SENSOR[:3, :3]).as_quat()
    pose = {"Translation": DEVICE_FROM_SENSOR[:3, 3].tolist(), "UnitQuaternion": [w, xyz]}
    projection = {"Name": "FisheyeRadTanThinPrism", "Params": lens.tolist()}
    camera = {"Label": "camera-rgb", "SerialNumber": "0", "Projection": projection, "T_Device_Camera": pose}
    return {"CameraCalibrations": [camera | more]}


def _csv(path, columns):
    values = np.column_stack(list(columns.values()))
    np.savetxt(path, values, "%.12g", ",", header=",".join(columns), comments="")


def _vector(pattern, rows, axes="xyz"):
    return {pattern.format(axis): rows[:, n] for n, axis in enumerate(axes)}


def _pose(name, positions, rotations):
    return _vector("t{}_" + name, positions) | _vector("q{}_" + name, rotations.as_quat(), "xyzw")


def _trajectory(path, times, poses, up):
    """At 1 kHz, and out of step with the frames."""
    poses, gravity = (poses, (0, 0, -9.81)) if up == "z" else (y_up(poses), (0, -9.81, 0))
    at = np.arange(times[0] - 0.0103, times[-1] + 0.01, 0.001).round(6)
    rotations = RotationSpline(times, Rotation.from_matrix(poses[:, :3, :3]))(at)
    columns = {"graph_uid": np.ones(len(at)), "tracking_timestamp_us": (at * 1e6).round()}
    columns |= _pose("world_device", CubicSpline(times, poses[:, :3, 3])(at), rotations)
    _csv(path, columns | _vector("gravity_{}_world", np.tile(gravity, (len(at), 1))))


def _hands(folder, times, device_from_world, hands, generation, every):
    columns, fingers = {"tracking_timestamp_us": (times * 1e6).round()}, not generation.startswith("wrists")
    for side, hand in hands.items():
        poses = device_from_world[:, None] @ hand.world_from_joint
        points = poses[..., :3, 3][:, JOINT_OF_LANDMARK]
        palm = 0.15 * points[:, 5] + 0.85 * points[:, [8, 11, 14]].mean(axis=1)
        # Aria's y leaves the back of the hand, and its z is on the thumb's side.
        turn = Rotation.from_matrix(poses[:, 0, :3, :3] * ((1, -1, -1) if side == "left" else (-1, -1, 1)))
        named = {f"landmark_{n}": points[:, n] for n in range(20)} | {"landmark_20": palm}
        own = {}
        for name, rows in (named if fingers else {"wrist": points[:, 5], "palm": palm}).items():
            own |= _vector(f"t{{}}_{side}_{name}_device", rows)
        own |= _pose(f"{side}_device_wrist", points[:, 5], turn) if fingers else {}
        for name in ("palm", "wrist") * generation.endswith("v2"):
            own |= _vector(f"n{{}}_{side}_{name}_device", poses[:, 0, :3, 1])
        confidence = 1 if hand.confidence is None else hand.confidence[:, 0]
        columns[f"{side}_tracking_confidence"] = np.where(hand.seen, confidence, -1)
        columns |= {name: rows * hand.seen for name, rows in own.items()}
    name = "hand_tracking_results.csv" if fingers else "wrist_and_palm_poses.csv"
    _csv(folder / name, {key: rows[::every] for key, rows in columns.items()})


def _vrs(path, frames, stamps, side, fps, factory):
    """The least that `projectaria-tools` takes for a recording: a description, one stream of JPEGs, and an index."""

    def tags(pairs):
        texts = [text.encode() for pair in pairs.items() for text in pair]
        return struct.pack("<I", len(pairs)) + b"".join(struct.pack("<I", len(text)) + text for text in texts)

    def layout(kind, names, suffix=""):
        pieces = [{"name": name, "type": f"DataPieceValue<{type}>", "offset": at} for name, type, at in names]
        return {f"RF:{kind}:2": f"data_layout{suffix}", f"DL:{kind}:2:0": json.dumps({"data_layout": pieces})}

    settings = [("image_width", "uint32_t", 0), ("image_height", "uint32_t", 4), ("nominal_rate", "double", 8)]
    formats = layout("Configuration", settings) | layout("Data", [("capture_timestamp_ns", "int64_t", 0)], "+image/jpg")
    description = struct.pack("<IiH", 1, 214, 1) + tags({}) + tags(formats)
    description += tags({"calib_json": factory, "device_type": "Aria"})
    index, previous = [], 0
    with path.open("wb") as file:

        def record(stream, version, time, kind, content):
            nonlocal previous
            size = 32 + len(content)
            file.write(struct.pack("<IIiIdHBBI", size, previous, stream, version, time, 1, kind, 0, 0) + content)
            previous = size
            return struct.pack("<dIBiH", time, size, kind, stream, 1)

        file.seek(80)
        record(2, 2, 1e308, 3, description)
        index.append(record(214, 2, stamps[0] / 1e9 - 1, 2, struct.pack("<IId", side, side, fps)))
        for stamp, frame in zip(stamps, frames, strict=True):
            jpeg = cv2.imencode(".jpg", frame[..., ::-1])[1].tobytes()
            index.append(record(214, 2, stamp / 1e9, 3, struct.pack("<q", stamp) + jpeg))
        end = file.tell()
        record(1, 2, 1e308, 3, struct.pack("<IiHI", 1, 214, 1, len(index)) + b"".join(index))
        file.seek(0)
        file.write(struct.pack("<8sQIIqqq24x8s", b"VisionRe", 1, 80, 32, end, 80, 0, b"cordVRS1"))
