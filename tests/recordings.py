"""One small recording of `piper-dual`, and a writer of each format that owes nothing to the readers."""

import io
import json
from dataclasses import dataclass, field, replace

import av
import cv2
import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

NAMES = [f"{side}_{name}" for side in ("left", "right") for name in (*(f"joint{n}" for n in range(1, 7)), "gripper")]
GRIPPERS = [6, 13]
LAG = 3
K = [60.0, 0, 31.5, 0, 61.0, 23.5, 0, 0, 1]


@dataclass(frozen=True)
class Take:
    state: np.ndarray
    action: np.ndarray
    names: list | None = field(default_factory=lambda: NAMES)
    cameras: tuple = ("cam_high", "cam_left_wrist")
    shade: int = 0
    fps: int = 30
    instruction: str = "Pose la tasse à côté."

    def but(self, **changes):
        return replace(self, **changes)

    def scaled(self, joints=1.0, gripper=1.0, shut=0.0):
        scale = np.where(np.isin(range(14), GRIPPERS), gripper, joints)
        offset = np.isin(range(14), GRIPPERS) * shut
        return self.but(state=self.state * scale + offset, action=self.action * scale + offset)

    def pictures(self, camera):
        """Flat colours: red tells the frame, green the camera, and blue the episode."""
        colors = [(10 + 8 * (n % 30), 60 + 60 * self.cameras.index(camera), self.shade) for n in range(len(self.state))]
        return np.tile(np.array(colors, np.uint8)[:, None, None], (1, 48, 64, 1))


def take(frames=24, seed=0):
    """The state trails the action by `LAG` frames."""
    time = np.arange(frames + LAG)[:, None] / 30
    middle, reach = [0, 1.2, -1.1, 0, 0.3, 0, 0.04] * 2, [0.6, 0.5, 0.5, 0.4, 0.4, 0.9, 0.025] * 2
    rows = middle + reach * np.sin(4 * time + np.random.default_rng(seed).uniform(0, 6, 14))
    return Take(rows[:-LAG].copy(), rows[LAG:], shade=200 - 70 * (seed % 3))


def write_video(path, pictures, fps=30, codec="libx264"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as video:
        stream = video.add_stream(codec, rate=fps, options={"crf": "8", "g": "5"})
        stream.height, stream.width = pictures[0].shape[:2]
        for picture in pictures:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        video.mux(stream.encode(None))


def _json(path, *values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(json.dumps(value, ensure_ascii=False) for value in values), encoding="utf-8")


def _parquet(path, table):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, path)


def _png(picture):
    Image.fromarray(picture).save(content := io.BytesIO(), "PNG")
    return {"bytes": content.getvalue(), "path": None}


def lerobot(place, *takes, version="v2.1", images=False, keys=("observation.state", "action", "observation.images.")):
    takes = takes or [take()]
    first, tables, rows, start = takes[0], [], [], 0
    features = {key: {"dtype": "float32", "shape": [first.state.shape[1]], "names": first.names} for key in keys[:2]}
    picture = {"dtype": "image" if images else "video", "shape": [48, 64, 3], "names": ["height", "width", "channels"]}
    features |= {keys[2] + name: picture for name in first.cameras}
    _json(
        place / "meta/info.json", {"codebase_version": version, "fps": 30, "robot_type": "mine", "features": features}
    )
    for number, each in enumerate(takes):
        frames = np.arange(len(each.state))
        columns = {keys[0]: list(each.state.astype(np.float32)), keys[1]: list(each.action.astype(np.float32))}
        columns |= {"timestamp": frames / each.fps, "frame_index": frames, "episode_index": frames * 0 + number}
        columns |= {keys[2] + name: list(map(_png, each.pictures(name))) for name in each.cameras if images}
        tables.append(pa.table(columns))
        rows.append({"episode_index": number, "tasks": [each.instruction], "length": len(frames)})
        span = {"chunk_index": 0, "file_index": 0, "from_timestamp": start / 30}
        span["to_timestamp"] = (start := start + len(frames)) / 30
        if version == "v3.0":
            rows[-1] |= {"data/chunk_index": 0, "data/file_index": 0}
            rows[-1] |= {f"videos/{keys[2]}{name}/{key}": span[key] for name in each.cameras for key in span}
            continue
        _parquet(place / f"data/chunk-000/episode_{number:06d}.parquet", tables[-1])
        for name in () if images else each.cameras:
            write_video(place / f"videos/chunk-000/{keys[2]}{name}/episode_{number:06d}.mp4", each.pictures(name))
    if version != "v3.0":
        _json(place / "meta/episodes.jsonl", *rows)
        return place
    _parquet(place / "data/chunk-000/file-000.parquet", pa.concat_tables(tables))
    _parquet(place / "meta/episodes/chunk-000/file-000.parquet", pa.Table.from_pylist(rows))
    for name in () if images else first.cameras:
        pictures = np.concatenate([each.pictures(name) for each in takes])
        write_video(place / f"videos/{keys[2]}{name}/chunk-000/file-000.mp4", pictures)
    return place


def hdf5(place, *takes, compress=False):
    place.mkdir(parents=True, exist_ok=True)
    for number, each in enumerate(takes or [take()]):
        with h5py.File(place / f"episode_{number}.hdf5", "w") as file:
            file.attrs.update({"sim": False, "compress": compress})
            file["observations/qpos"], file["action"] = each.state, each.action
            for name in each.cameras:
                pictures = each.pictures(name)
                if compress:
                    packed = [cv2.imencode(".jpg", picture)[1].ravel() for picture in pictures]
                    pictures = np.array([np.pad(row, (0, 2000 - len(row))) for row in packed])
                file[f"observations/images/{name}"] = pictures
    return place


def datafarm(place, given=None):
    given, inner = given or take(), place / "episode"
    frames = [
        {"index": n, "reference_timestamp": 1.7e9, "left": {"position": row[:7]}, "right": {"position": row[7:]}}
        for n, row in enumerate(given.state.tolist())
    ]
    _json(inner / "puppet_state.json", {"joint_names": [*(f"J{n}" for n in range(1, 7)), "gripper"], "frames": frames})
    lens = {"camera_info": {"k": K, "d": [0.1, 0, 0, 0, 0], "width": 64, "height": 48}, "extrinsics": None}
    _json(inner / "camera_parameters.json", {"cameras": dict.fromkeys(given.cameras, lens)})
    _json(inner / "quality.json", {"fps": given.fps})
    (place / "request.txt").write_text(given.instruction + "\n", encoding="utf-8")
    for name in given.cameras:
        write_video(inner / f"{name}.mp4", given.pictures(name))
    write_video(inner / "views_3x1.mp4", given.pictures(given.cameras[0])[:2])
    return place


def described(place, given=None, units=("rad", "m")):
    given, arms = given or take(), {}
    for name in given.cameras:
        write_video(place / f"{name}.mp4", given.pictures(name))
    np.save(place / "state.npy", given.state)
    np.save(place / "action.npy", given.action)
    for side, first in (("left", 0), ("right", 7)):
        joints = {"columns": list(range(first, first + 6)), "units": units[0]}
        gripper = {"columns": [first + 6], "units": units[1]}
        arms[side] = {"joints": joints | {"path": "state.npy"}, "gripper": gripper | {"path": "state.npy"}}
        arms[side] |= {
            "commands": joints | {"path": "action.npy"},
            "gripper_commands": gripper | {"path": "action.npy"},
        }
    cameras = {name: {"images": f"{name}.mp4"} for name in given.cameras}
    _json(
        place / "recording.yaml", {"fps": given.fps, "instruction": given.instruction, "arms": arms, "cameras": cameras}
    )
    return place


def folder(place):
    for number in range(3):
        Image.new("RGB", (48, 32), (40 * number, 0, 200)).save(place / f"image{number}.png")
        Image.fromarray(np.tile(np.arange(48) < number + 5, (32, 1))).save(place / f"mask{number}.png")
    np.savetxt(place / "joints.csv", np.outer([1, 1.5, 2], [0.1, 0.5, -0.5, 0, 0.25, 0]), delimiter=",")
    (place / "recording.yaml").write_text(
        "version: 1\narms: {left: {joints: {path: joints.csv}}}\n"
        'cameras: {front: {images: "image*.png", masks: "mask*.png"}}\n'
    )
    return place


SAMPLES = {"folder": folder, "lerobot": lerobot, "datafarm": datafarm, "hdf5": hdf5}
