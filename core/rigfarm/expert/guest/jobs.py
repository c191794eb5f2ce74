"""What a guest does once it is confined. Each line in gets one line out, and the first names the job."""

import json
import random
import zlib
from collections.abc import Iterator

import numpy as np

from rigfarm.expert.messages import Snapshot
from rigfarm.expert.script import Script


def answers(lines: Iterator[bytes]) -> Iterator[str]:
    """The lines out."""
    match json.loads(next(lines, b"{}")):
        case {"job": "expert", "source": source, "skills": skills}:
            yield from _replies(Script(source, skills), lines)


def _replies(script: Script, snapshots: Iterator[bytes]) -> Iterator[str]:
    for index, line in enumerate(snapshots):
        if index == 0:
            # An expert that draws at random still does the same in the same layout.
            random.seed(line)
            np.random.seed(zlib.crc32(line))
        yield script.reply(Snapshot.model_validate_json(line)).model_dump_json()
