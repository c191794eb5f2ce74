"""`report.html`: one offline page, whose size does not grow with the farm."""

import logging
import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import jinja2

from rigfarm.errors import InputError
from rigfarm.farm.cost import table
from rigfarm.farm.cost.billing import cost_of
from rigfarm.farm.cost.prices import Prices
from rigfarm.farm.job import Job
from rigfarm.farm.ledger import Tally
from rigfarm.farm.records import Attempt
from rigfarm.farm.store import Farm
from rigfarm.farm.survivors import Survivors
from rigfarm.model import read_json, validate
from rigfarm.simulate import Qualification, left_out
from rigfarm.simulate.resolution import in_scene

log = logging.getLogger(__name__)

MAX_QUALIFICATION_BYTES = 1 << 20
MOST_EPISODES = 12
MOST_REFUSED = 6
MOST_LAYOUTS = 400
MOST_REJECTS_A_CAUSE = 10
_MARGIN = 0.05
_GRID_STEPS = (0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0)
_MAP_WIDTH, _MAP_HEIGHT = 640, 360


def report_page(farm: Farm, job: Job, tally: Tally, frames: int) -> str:
    """The page. It names videos by relative paths, so the farm can be moved."""
    drawn = set(random.Random(0).sample(range(tally.attempts), min(tally.attempts, MOST_LAYOUTS)))
    layouts: list[Attempt] = []
    rejects: dict[str, list[Attempt]] = {cause: [] for cause, _ in tally.causes.most_common()}
    seconds: dict[str, float] = defaultdict(float)
    survivors = Survivors(job.task)
    doubts: dict[str, tuple[float, float]] = {}
    for attempt in farm.ledger:
        survivors.add(attempt)
        if attempt.index in drawn:
            layouts.append(attempt)
        if attempt.cause and len(rejects[attempt.cause]) < MOST_REJECTS_A_CAUSE:
            rejects[attempt.cause].append(attempt)
        for name, value in attempt.draws.items():
            if name.startswith("scene.") and not isinstance(value, str):
                least, most = doubts.get(name, (value, value))
                doubts[name] = min(least, value), max(most, value)
        for stage, spent in attempt.seconds.items():
            seconds[stage] += spent
    rig = in_scene(job.rig, job.scene) if job.scene else job.rig
    refused = []
    for attempt in (each for some in rejects.values() for each in some[:2] if each.filmed):
        # Nothing mends a reject, and users may delete it.
        with suppress(InputError):
            refused.append(farm.meta_in(farm.reject(attempt.index)))
    shown = min(tally.admitted, MOST_EPISODES)
    cost = cost_of(farm, _prices(farm), frames / rig.rate)
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("rigfarm.farm", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("report.html").render(
        made=farm.manifest,
        tally=tally,
        frames=frames,
        seconds=seconds,
        episodes=[farm.meta(i * tally.admitted // shown) for i in range(shown)],
        rejects=rejects,
        refused=refused[:MOST_REFUSED],
        layouts=layouts,
        map=_table_map(layouts, list(job.task.objects)),
        look=job.look,
        rig=rig,
        rate=rig.rate,
        probes=read_qualification(farm).probes,
        survivors=survivors,
        doubts=doubts,
        cost_tables=(table.totals(cost), table.items(cost)),
        cost_notes=(table.SOURCE, *cost.notes),
        left_out=left_out(job.rig, job.scene, job.task),
    )


def read_qualification(farm: Farm) -> Qualification:
    """What the probes found before a farm's first attempt."""
    try:
        return validate(Qualification, read_json(farm.qualification, MAX_QUALIFICATION_BYTES), farm.qualification)
    except InputError as error:
        raise InputError(
            f"{farm.qualification}: missing or damaged. Delete it, and `rigfarm run` makes it again."
        ) from error


def _prices(farm: Farm) -> Prices:
    try:
        return Prices.kept_in(farm.root)
    except InputError as error:
        log.warning("%s The report goes without prices.", error)
        return Prices()


@dataclass(frozen=True)
class _Mark:
    """An object's start, in pixels of the map and degrees clockwise."""

    x: float
    y: float
    turn: float
    object: int
    attempt: Attempt


def _table_map(attempts: Sequence[Attempt], names: Sequence[str]) -> Mapping[str, Any] | None:
    """These objects from above and to scale, with the world's +x up and +y to the left."""
    poses = [(attempt, index, attempt.layout[name]) for attempt in attempts for index, name in enumerate(names)]
    if not poses:
        return None
    xs, ys = ([pose[axis] for _, _, pose in poses] for axis in (0, 1))
    scale = min(_MAP_HEIGHT / (max(xs) - min(xs) + 2 * _MARGIN), _MAP_WIDTH / (max(ys) - min(ys) + 2 * _MARGIN))
    top, left = (max(xs) + min(xs) + _MAP_HEIGHT / scale) / 2, (max(ys) + min(ys) + _MAP_WIDTH / scale) / 2
    step = next((step for step in _GRID_STEPS if step * scale >= 50), _GRID_STEPS[-1])

    def lines(edge: float, pixels: int) -> list[tuple[float, float]]:
        numbers = range(math.ceil((edge - (pixels - 20) / scale) / step), math.floor((edge - 20 / scale) / step) + 1)
        return [(round((edge - number * step) * scale, 1), number * step) for number in numbers]

    marks = [
        _Mark(round((left - y) * scale, 1), round((top - x) * scale, 1), round(-_yaw(*quaternion)), index, attempt)
        for attempt, index, (x, y, _, *quaternion) in poses
    ]
    return {
        "width": _MAP_WIDTH,
        "height": _MAP_HEIGHT,
        "rows": lines(top, _MAP_HEIGHT),
        "columns": lines(left, _MAP_WIDTH),
        "marks": sorted(marks, key=lambda mark: not mark.attempt.passed),
    }


def _yaw(w: float, x: float, y: float, z: float) -> float:
    return math.degrees(math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
