"""What LeRobot's driver of an SO-101 would write, by way of whole ticks."""

import json

import numpy as np

MOTORS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
NAMES = [f"{side}_{motor}.pos" for side in ("left", "right") for motor in MOTORS]
TICKS_A_RADIAN = 4095 / (2 * np.pi)
SHUT = -0.174533
"""The gripper's joint, in the maker's description."""


def calibrations(folder, seed=0):
    """Write a file for each arm. Returns their paths, and the lowest and highest tick of all twelve motors."""
    random, files = np.random.default_rng(seed), [folder / f"follower_{side}.json" for side in ("left", "right")]
    spans = np.tile([2500, 2400, 2300, 2300, 3900, 1450], 2) + random.integers(-45, 45, 12) * 2 + 1
    low = 2047 - spans // 2 + random.integers(-40, 40, 12)
    for file, lows, highs in zip(files, low.reshape(2, 6).tolist(), (low + spans).reshape(2, 6).tolist(), strict=True):
        motors = {
            name: {"id": n + 1, "drive_mode": 0, "homing_offset": 100 * n, "range_min": lows[n], "range_max": highs[n]}
            for n, name in enumerate(MOTORS)
        }
        file.write_text(json.dumps(motors, indent=4))
    return files, low, low + spans


def normalised(angles, low, high, degrees=False):
    """From frames x 12 radians, with each gripper as its joint's angle."""
    grippers = np.arange(12) % 6 == 5
    ticks = np.rint(np.where(grippers, low - SHUT * TICKS_A_RADIAN, (low + high) / 2) + angles * TICKS_A_RADIAN)
    shares = (np.clip(ticks, low, high) - low) / (high - low)
    return np.where(grippers, 100 * shares, (ticks - (low + high) / 2) * 360 / 4095 if degrees else 200 * shares - 100)
