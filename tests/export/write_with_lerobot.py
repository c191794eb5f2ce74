"""Usage: write_with_lerobot.py DATASET EPISODE_FOLDER

Saves a farm's episode of `piper-dual` with LeRobot's own writer and its default codec, as a user's driver might have:
in degrees and millimetres, under names of its own. This runs in LeRobot's environment, and imports nothing of Rigfarm.
"""

import sys
from pathlib import Path

import av
import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset

NAMES = [f"{side}_{motor}" for side in ("left", "right") for motor in (*(f"j{n}" for n in range(1, 7)), "gripper")]
SCALES = np.array([*[180 / np.pi] * 6, 1000] * 2, np.float32)
CAMERA = "observation.images.overhead"
STRIDE = 2
"""At half the rig's rate, so that the farm has to change that too."""


def main(root, episode):
    with np.load(episode / "rollout.npz") as rollout, av.open(str(episode / "cam_high.mp4")) as video:
        state, action = rollout["state"] * SCALES, rollout["action"] * SCALES
        pictures = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    numbers = {"dtype": "float32", "shape": (14,), "names": {"motors": NAMES}}
    camera = {"dtype": "video", "shape": pictures[0].shape, "names": ["height", "width", "channel"]}
    features = {"observation.state": numbers, "action": numbers, CAMERA: camera}
    dataset = LeRobotDataset.create("user/real", 30 // STRIDE, features, root=root, robot_type="bi_piper")
    # The first is a false start, so that the episode to calibrate from lies inside its files.
    for steps in (range(5), range(0, len(state), STRIDE)):
        for step in steps:
            frame = {"observation.state": state[step], "action": action[step], CAMERA: pictures[step]}
            dataset.add_frame(frame | {"task": "Tidy up."})
        dataset.save_episode()
    dataset.finalize()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
