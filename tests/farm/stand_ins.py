"""Renderers that go wrong on purpose, and an agent that follows its settings. Workers find them as a plugin."""

import json
import os
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from respondents import Scripted, calling, verdict
from rigfarm.errors import InputError, RigfarmError
from rigfarm.hookspecs import hookimpl
from rigfarm.model import Unanswered
from rigfarm.optics import ArrayPicture
from rigfarm_renderers.raster import Raster

CHUNKS = 3
BROKEN = "STAND_IN_BROKEN"
"""While the file that this variable names exists, the renderer fails after its first episode."""


def install(folder: Path) -> None:
    """Make a folder that, on the path, installs this plugin."""
    (info := folder / "stand_ins-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: stand-ins\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[rigfarm]\nstand_ins = farm.stand_ins\n")


class Take:
    def __init__(self, clean, bad_draws):
        self._clean, self._bad_draws = clean, dict(bad_draws)
        self.spans = [range(k * len(clean) // CHUNKS, (k + 1) * len(clean) // CHUNKS) for k in range(CHUNKS)]

    def frames(self):
        for chunk, span in enumerate(self.spans):
            turn = 2 if self._bad_draws.get(chunk, 0) > 0 else 0
            for step in span:
                yield {name: ArrayPicture(np.rot90(each, turn).copy()) for name, each in self._clean[step].items()}

    def redo(self, chunk):
        self._bad_draws[chunk] = self._bad_draws.get(chunk, 0) - 1


class Chunky:
    """The raster renderer in chunks. The middle one is upside down in as many draws as the setting `bad` says."""

    name = "chunky"

    def __init__(self, bad=0):
        self._bad, self._episodes = bad, 0

    def contract(self, settings, commission):
        if set(settings) - {"bad"}:
            raise InputError("--set: the only setting is bad.")
        return {"settings.json": json.dumps({"bad": int(settings.get("bad", 0))}).encode()}

    def under(self, contract):
        return Chunky(**json.loads(contract["settings.json"]))

    def render(self, rollout, appearance):
        return Raster().render(rollout, appearance)

    @contextmanager
    def take(self, rollout, appearance):
        self._episodes += 1
        if self._episodes > 1 and Path(os.environ.get(BROKEN, "absent")).exists():
            raise RigfarmError("The weights have gone.")
        clean = [{name: each.rgb().copy() for name, each in step.items()} for step in self.render(rollout, appearance)]
        yield Take(clean, {1: self._bad})


class Puppet:
    """Answers every review as its setting `says` has it."""

    name = "puppet"

    def connect(self, settings, folder):
        says = settings["says"]
        findings = [("invented", "cam_high", 0, 2)] if says == "fail" else []
        return Scripted(Unanswered("Nobody answered.") if says == "nothing" else calling(verdict(says, *findings)))


@hookimpl
def register_renderers(register):
    register(Chunky())


@hookimpl
def register_agents(register):
    register(Puppet())
