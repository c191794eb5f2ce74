"""`effort.json`: how long a calibration took. It stands beside the scene, so that it is no part of a scene's hash."""

import time
from pathlib import Path
from typing import Literal

from pydantic import NonNegativeFloat

from rigfarm.model import Data, write_atomically

EFFORT_FILE = "effort.json"


class Effort(Data):
    """The file."""

    version: Literal[1] = 1
    cpu_seconds: NonNegativeFloat


def note_effort(folder: Path, began: float) -> None:
    """Write it into a scene's folder. `began` is a `time.process_time()`."""
    effort = Effort(cpu_seconds=round(time.process_time() - began, 1))
    write_atomically(folder / EFFORT_FILE, effort.model_dump_json() + "\n")
