"""A LeRobot v3.0 dataset as arrays. This is all that training reads: no object's pose, and nothing else of the farm."""

import json
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import pyarrow.parquet as pq

STATE, ACTION = "observation.state", "action"
STRIDE = 3
"""Every third frame is kept, since its neighbours show nearly the same."""
MOST_BYTES = 8 << 30


@dataclass(frozen=True)
class Demonstrations:
    """Samples of what was seen, each with the actions that followed."""

    cameras: list[str]
    channels: list[str]
    images: np.ndarray
    """Samples x cameras x height x width x 3 bytes."""
    states: np.ndarray
    """Samples x channels."""
    chunks: np.ndarray
    """Samples x horizon x channels. An episode's last action is repeated beyond its end."""
    episodes: int


def read(root: Path, horizon: int) -> Demonstrations:
    """Decode every video once. Raises `ValueError` for a dataset that this policy cannot learn from."""
    info = _info(root)
    cameras = [key for key, feature in info["features"].items() if feature["dtype"] == "video"]
    shapes = {tuple(info["features"][key]["shape"]) for key in cameras}
    if len(shapes) != 1:
        raise ValueError(f"{root}: the policy needs cameras, all of one size. Use `rigfarm render --size 96x72`.")
    table = pq.read_table(root / "data", columns=["index", STATE, ACTION]).sort_by("index")
    states, actions = (np.stack(table[key].to_numpy()) for key in (STATE, ACTION))
    episodes = pq.read_table(root / "meta" / "episodes").to_pylist()
    rows = [np.arange(each["dataset_from_index"], each["dataset_to_index"], STRIDE) for each in episodes]
    shape = (sum(map(len, rows)), len(cameras), *shapes.pop())
    if np.prod(shape) > MOST_BYTES:
        raise ValueError(f"{root}: its images take over {MOST_BYTES >> 30} GiB. Use `rigfarm render --size 96x72`.")
    images, ahead, at = np.empty(shape, np.uint8), [], 0
    for episode, own in zip(episodes, rows, strict=True):
        for column, key in enumerate(cameras):
            images[at : at + len(own), column] = _frames(root, info, episode, key)
        ahead.append(np.minimum(own[:, None] + np.arange(horizon), episode["dataset_to_index"] - 1))
        at += len(own)
    states, chunks = states[np.concatenate(rows)], actions[np.concatenate(ahead)]
    return Demonstrations(cameras, info["features"][STATE]["names"], images, states, chunks, len(episodes))


def _info(root: Path) -> dict:
    path = root / "meta" / "info.json"
    if not path.is_file():
        raise ValueError(f"{root} is not a LeRobot dataset: it has no meta/info.json. A farm's is FARM/lerobot.")
    info = json.loads(path.read_text())
    if info["codebase_version"] != "v3.0":
        raise ValueError(f"{root} is of version {info['codebase_version']}, not v3.0. A farm's is FARM/lerobot.")
    if info["features"][STATE]["names"] != info["features"][ACTION]["names"]:
        raise ValueError(f"{root}: actions are learnt relative to the state, so the two need the same channels.")
    return info


def _frames(root: Path, info: dict, episode: dict, key: str) -> list[np.ndarray]:
    place = {name: episode[f"videos/{key}/{name}"] for name in ("chunk_index", "file_index")}
    first = round(episode[f"videos/{key}/from_timestamp"] * info["fps"])
    wanted = range(first, first + episode["length"], STRIDE)
    converter = av.video.reformatter.VideoReformatter()
    with av.open(root / info["video_path"].format(video_key=key, **place)) as video:
        frames = (frame for index, frame in enumerate(video.decode(video=0)) if index in wanted)
        return [converter.reformat(frame, format="rgb24").to_ndarray() for frame in frames]
