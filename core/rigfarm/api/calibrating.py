"""From a recording to a Scene."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.api.authoring import ROUNDS, terms_of
from rigfarm.errors import InputError
from rigfarm.farm.folders import AGENT_FOLDER

if TYPE_CHECKING:
    from rigfarm.ground import Calibration


def calibrate(
    recording: Where,
    *,
    rig: Where,
    out: Where,
    source: str | None = None,
    episodes: Sequence[int] = (),
    mirror: bool = False,
    segmenter: bool = True,
    agent: str | None = None,
    budget: float | None = None,
    progress: Callable[[str], None] | None = None,
) -> "Calibration":
    """Fit a recording's cameras, robots and table, and write the scene into `out`. A poor fit is written too.

    Without `episodes`, the first is used. `segmenter` allows SAM 2 a second try at a camera that is not found.
    An `agent` then names and corrects the objects, for at most `budget` US dollars.

    Of a person's video, or with `mirror` its mirror image, it also writes what was done, and a task that repeats it.
    """
    if agent is None and budget is not None:
        raise InputError("--budget: it is for --agent, without which nothing is paid for.")
    terms = None if agent is None else terms_of(agent, Path(out) / AGENT_FOLDER, budget, ROUNDS, progress)
    from rigfarm import ground
    from rigfarm.ground.effort import note_effort
    from rigfarm.recordings import read_person, shows_person, source_of

    began, registry, path = time.process_time(), installed(), Path(recording)
    the_rig = registry.rig(name_or_path(rig))
    if shows_person(registry.sources, path, source):
        from rigfarm.api.watching import calibrate_person

        if len(set(episodes)) > 1:
            raise InputError("--episode: give one of a person's videos. Each makes a scene of its own.")
        person = read_person(registry.sources, path, source, next(iter(episodes), None), mirror)
        say = progress or (lambda _: None)
        watched = calibrate_person(person, the_rig, Path(out), say, terms, segmenter=segmenter, mirrored=mirror)
        note_effort(Path(out), began)
        return watched
    if mirror:
        raise InputError(f"--mirror: it is for a person's video, but {path} is a robot's recording.")
    reader = source_of(registry.sources, path, source)
    read = [reader.read(path, the_rig, episode) for episode in dict.fromkeys(episodes) or [None]]
    calibration = ground.calibrate(read, the_rig, Path(out), progress, segmenter=segmenter)
    note_effort(Path(out), began)
    if terms is None:
        return calibration
    from rigfarm.author.grounding import grounded

    return calibration.but(scene=grounded(the_rig, ground.load_scene(Path(out)), Path(out), terms))
