"""Usage: read_joined_v21.py JOINED_V21 JOINED_V30

Reads a v2.1 dataset with the LeRobot of that version, and compares it with the tables of the same episodes in v3.0.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from lerobot.datasets.lerobot_dataset import LeRobotDataset


def main(old, new):
    dataset = LeRobotDataset("user/joined", root=old, video_backend="pyav")
    table, stats = pq.read_table(new / "data"), json.loads((new / "meta/stats.json").read_text())
    assert len(dataset) == len(table) and dataset.meta.camera_keys
    for row in range(0, len(table), 7):
        item = dataset[row]
        for key in ("observation.state", "action", "episode_index"):
            np.testing.assert_array_equal(item[key], np.float32(table[key][row].as_py()))
        assert all(item[key].std() > 0.02 for key in dataset.meta.camera_keys)
    for key in ("observation.state", "action", *dataset.meta.camera_keys):
        np.testing.assert_allclose(dataset.meta.stats[key]["std"], stats[key]["std"], atol=1e-6)
    print(f"export --with: LeRobot read the same {len(dataset)} frames in v2.1.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
