"""Admitting an expert, on layouts that nobody has seen."""

from collections import Counter

from rigfarm.author.certify.bench import Bench, Trial
from rigfarm.author.certify.records import Try
from rigfarm.model import Task, attempt_seed

LAYOUTS, NEEDED = 20, 18
MOST_FAILED_TRIES = 4
DEVELOPMENT_SEEDS = 1000
"""Those below this are the writers'. Held-out seeds are never among them."""


def held_out(bench: Bench, task: Task, secret: int, number: int) -> tuple[Try, list[Trial]]:
    """A try's layouts follow from the secret and its number alone, so that a kill does not draw easier ones."""
    trials: list[Trial] = []
    causes: Counter[str] = Counter()
    while len(trials) < LAYOUTS and causes.total() <= LAYOUTS - NEEDED:
        trials.append(bench.run(task, DEVELOPMENT_SEEDS + attempt_seed(secret + number, len(trials))))
        causes.update(filter(None, [trials[-1].cause]))
    passed = len(trials) - causes.total()
    outcome = {"layouts": len(trials), "passed": passed, "admitted": passed >= NEEDED, "causes": causes}
    return Try.model_validate({"number": number, "of": bench.digest(task), **outcome}), trials
