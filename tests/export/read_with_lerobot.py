"""Usage: read_with_lerobot.py DATASET INSTRUCTION EPISODE_FOLDER...

Reads every frame of a dataset with LeRobot's own reader, and compares it with the farm's episodes. This runs in
LeRobot's environment (`make check-lerobot`), and imports nothing of Rigfarm.
"""

import sys
from pathlib import Path

import av
import lerobot
import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset

try:
    from lerobot.utils.import_utils import get_safe_default_video_backend
except ImportError:
    from lerobot.datasets.video_utils import get_safe_default_codec as get_safe_default_video_backend

CHUNK = 5
LEVEL = 1 / 255


def pictures(path):
    with av.open(str(path)) as video:
        return np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])


def check_episode(dataset, number, folder, instruction):
    """Returns its state and action, and each camera's mean colour in each frame, as the reader gave them."""
    with np.load(folder / "rollout.npz") as rollout:
        state, action = rollout["state"], rollout["action"]
    videos = {f"observation.images.{path.stem}": pictures(path) for path in folder.glob("*.mp4")}
    assert videos and sorted(videos) == sorted(dataset.meta.camera_keys)
    row = dataset.meta.episodes[number]
    first = sum(dataset.meta.episodes[earlier]["length"] for earlier in range(number))
    # Version 2.1 does not store where an episode's rows are.
    assert (row["length"], row.get("dataset_from_index", first)) == (len(action), first)
    assert row.get("dataset_to_index", first + len(action)) == first + len(action)
    colors = {key: [] for key in videos}
    for step in range(len(action)):
        item = dataset[first + step]
        assert item["task"] == instruction, item["task"]
        assert (item["episode_index"], item["frame_index"]) == (number, step)
        np.testing.assert_array_equal(item["observation.state"], state[step])
        np.testing.assert_array_equal(item["action"], action[np.minimum(step + np.arange(CHUNK), len(action) - 1)])
        for key, frames in videos.items():
            seen = item[key].numpy().transpose(1, 2, 0)
            # Decoders round colours differently, but by less than a neighbouring frame differs while things move.
            errors = {
                i: np.abs(seen - frames[i] * LEVEL).mean() for i in range(step - 1, step + 2) if 0 <= i < len(frames)
            }
            assert errors[step] < min(2 * LEVEL, min(errors.values()) + 0.1 * LEVEL), (key, step, errors)
            colors[key].append(seen.mean(axis=(0, 1), dtype=np.float64))
    return {"observation.state": state, "action": action, **colors}


def check_dataset(root, instruction, episodes, decoder):
    fps = LeRobotDataset("rigfarm/check", root=root).fps
    chunks = {"action": [i / fps for i in range(CHUNK)]}
    dataset = LeRobotDataset("rigfarm/check", root=root, delta_timestamps=chunks, video_backend=decoder)
    assert dataset.num_episodes == len(episodes) > 0
    read = [check_episode(dataset, number, Path(folder), instruction) for number, folder in enumerate(episodes)]
    for key in read[0]:
        values, stats = np.concatenate([each[key] for each in read], dtype=np.float64), dataset.meta.stats[key]
        assert len(values) == len(dataset) == stats["count"][0]
        if key in dataset.meta.camera_keys:
            np.testing.assert_allclose(stats["mean"], values.mean(axis=0).reshape(3, 1, 1), atol=3 * LEVEL)
        else:
            expected = {"mean": values.mean(axis=0), "std": values.std(axis=0)}
            shares = {"min": 0, "max": 1} | ({"q01": 0.01, "q99": 0.99} if dataset.meta._version.major >= 3 else {})
            expected |= {name: np.quantile(values, share, axis=0) for name, share in shares.items()}
            np.testing.assert_allclose([stats[name] for name in expected], list(expected.values()), atol=1e-6)
    cameras = len(dataset.meta.camera_keys)
    print(f"LeRobot {lerobot.__version__} with {decoder} read all {len(dataset)} frames of {cameras} cameras.")


if __name__ == "__main__":
    for decoder in sorted({"pyav", get_safe_default_video_backend()}):
        check_dataset(sys.argv[1], sys.argv[2], sys.argv[3:], decoder)
