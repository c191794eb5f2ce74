"""How near the three buttons of `robochallenge_franka` are found to where the robot pressed them.

    python benchmarks/buttons.py RECORDING SCENE

The Scene is the recording's: docs/scenes.md has the commands. `calibrate` places objects by their outlines, and never
reads the logged flange (`ee_positions`), with whose three lowest points they are compared here.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.signal import find_peaks

from rigfarm.ground import load_scene

TARGET = 25
"""Millimetres, horizontally."""
PRESSES, LEAST_DIP = 3, 0.02


def presses(recording: Path) -> np.ndarray:
    """The logged flange's x and y at the bottom of its deepest dips."""
    (log,) = recording.glob("*/states/states.jsonl")
    flange = np.array([json.loads(line)["ee_positions"][:3] for line in log.read_text().splitlines()])
    dips = flange[find_peaks(-flange[:, 2], prominence=LEAST_DIP)[0]]
    return dips[np.argsort(dips[:, 2])[:PRESSES], :2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording", type=Path)
    parser.add_argument("scene", type=Path)
    options = parser.parse_args()
    things = load_scene(options.scene).objects
    places = np.reshape([each.position[:2] for each in things], (-1, 1, 2))
    apart = 1000 * np.linalg.norm(places - presses(options.recording), axis=2)
    errors = {
        things[row].name: round(apart[row, column], 1) for row, column in np.transpose(linear_sum_assignment(apart))
    }
    others = [each.name for each in things if each.name not in errors]
    print(json.dumps({"millimetres": errors, "target": TARGET, "other objects": others}, indent=1))
    return 0 if len(errors) == PRESSES and max(errors.values()) <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
