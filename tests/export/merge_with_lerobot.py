"""Usage: merge_with_lerobot.py REAL FARM JOINED

Has LeRobot's own tool merge a real dataset with a farm's, and compares the result, and what `export --with` made of
the same two, with what each holds alone. This runs in LeRobot's environment, and imports nothing of Rigfarm.
"""

import sys
from pathlib import Path

import numpy as np
from lerobot.datasets.dataset_tools import merge_datasets
from lerobot.datasets.lerobot_dataset import LeRobotDataset

PICTURE_STRIDE = 7
NUMBERS = ("observation.state", "action")


def column(dataset, key):
    return np.array(dataset.hf_dataset.with_format("numpy")[key][:], np.float64)


def check(whole, parts, label):
    assert (whole.fps, whole.meta.robot_type) == (parts[0].fps, parts[0].meta.robot_type)
    assert whole.num_episodes == sum(part.num_episodes for part in parts)
    for key in NUMBERS:
        np.testing.assert_array_equal(column(whole, key), np.vstack([column(part, key) for part in parts]))
    first = 0
    for part in parts:
        for row in {*range(0, len(part), PICTURE_STRIDE), len(part) - 1}:
            alone, joined = part[row], whole[first + row]
            assert alone["task"] == joined["task"]
            assert all((alone[key] - joined[key]).abs().mean() < 3 / 255 for key in parts[0].meta.camera_keys), row
        first += len(part)
    print(f"{label}: {len(whole)} frames, of which {len(parts[0])} are real, read as they do apart.")


def main(real, farm, joined):
    parts = [LeRobotDataset("user/real", root=real), LeRobotDataset("user/farm", root=farm)]
    spreads = [np.ptp(column(part, "action"), axis=0).max() for part in parts]
    assert 0.2 < spreads[0] / spreads[1] < 5, "the farm's actions are in other units"
    check(merge_datasets(parts, "user/merged", real.with_name("merged")), parts, "LeRobot's merge")
    check(whole := LeRobotDataset("user/joined", root=joined), parts, "export --with")
    for key in NUMBERS:
        expected = np.quantile(column(whole, key), [0.01, 0.99], axis=0)
        np.testing.assert_allclose([whole.meta.stats[key][name] for name in ("q01", "q99")], expected, atol=1e-6)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
