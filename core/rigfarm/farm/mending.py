"""Making again what is missing or damaged in a farm's episodes."""

import logging
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rigfarm.errors import RigfarmError
from rigfarm.export.dataset import ready, share
from rigfarm.farm.damage import Condition, Survey, is_other_video
from rigfarm.farm.errands import Errands
from rigfarm.farm.records import ROLLOUT, Attempt, Fingerprint, Outcome
from rigfarm.farm.store import FarmWriter

log = logging.getLogger(__name__)

MOST_NOTICES = 10
REPLACED = "replaced"


@dataclass(frozen=True)
class _Patient:
    episode: int
    attempt: Attempt
    condition: Condition


def mend(farm: FarmWriter, errands: Errands) -> dict[int, str]:
    """Hash every episode's files, and replace those that are wrong. Returns the episodes that stay so, and why."""
    return _Mending(farm, errands).run()


class _Mending:
    """An attempt depends on the job and its index alone, so it is simply made again, as far as is needed."""

    def __init__(self, farm: FarmWriter, errands: Errands) -> None:
        self._farm, self._errands = farm, errands
        self._open: dict[int, _Patient] = {}
        self._lost: dict[int, str] = {}
        self._found = 0

    def run(self) -> dict[int, str]:
        for patient in self._patients():
            self._open[patient.attempt.index] = patient
            self._begin(patient)
            while not self._errands.idle:
                self._collect()
        while self._errands.busy:
            self._collect()
        if self._found:
            log.warning("%d of %d damaged episodes have been mended.", self._found - len(self._lost), self._found)
        return dict(sorted(self._lost.items()))

    def _patients(self) -> Iterator[_Patient]:
        survey = Survey(self._farm)
        for attempt in self._farm.ledger:
            if attempt.episode is not None and (condition := survey.of(attempt)).faults:
                self._found += 1
                if self._found <= MOST_NOTICES:
                    log.warning("%s: %s. It is made again.", *next(iter(condition.faults.items())))
                yield _Patient(attempt.episode, attempt, condition)

    def _begin(self, patient: _Patient) -> None:
        farm, job, condition = self._farm, self._errands.run.job, patient.condition
        rollout, beyond = farm.episode(patient.episode) / ROLLOUT, condition.rollout_assets - job.assets.keys()
        if not (condition.meta and job.renderer) or condition.faults.keys() & {rollout, *map(farm.asset, beyond)}:
            return self._errands.attempt(patient.attempt.index)
        # Its physics is at hand, and might come out otherwise on this machine.
        meta = condition.meta.but(attempt=patient.attempt.but(seconds={}, episode=None))
        assets = {digest: farm.read_asset(digest) for digest in beyond}
        self._errands.film(Outcome(meta, {ROLLOUT: rollout.read_bytes()}, assets))

    def _collect(self) -> None:
        for stage, index, result in self._errands.finished():
            patient = self._open[index]
            if isinstance(result, RigfarmError):
                self._lost[patient.episode] = str(result)
            # Files with the admitted hashes need no new verdict, which a reviewer might give otherwise.
            elif not self._patch(patient, result):
                if not (again := result.meta.attempt).passed:
                    self._lost[patient.episode] = f'it is now rejected as "{again.cause}": {again.detail}'
                elif stage == "attempt" and self._errands.run.job.renderer:
                    self._errands.film(result)
                    continue
                else:
                    self._renew(patient, result)
            del self._open[index]

    def _patch(self, patient: _Patient, outcome: Outcome) -> bool:
        """Put in place the files that are wanted, if all have come out as they first did."""
        meta, folder = patient.condition.meta, self._farm.episode(patient.episode)
        if meta is None:
            return False
        same = {name: each for name, each in outcome.files.items() if meta.files.get(name) == Fingerprint.of(each)}
        at_hand = {folder / name: content for name, content in same.items()}
        if patient.condition.faults.keys() - at_hand.keys() - set(map(self._farm.asset, outcome.assets)):
            return False
        self._set_aside(patient)
        self._farm.keep(outcome.assets)
        for path in at_hand.keys() & patient.condition.faults.keys():
            self._farm.write(path, at_hand[path])
        return True

    def _renew(self, patient: _Patient, outcome: Outcome) -> None:
        """Replace the whole folder, so that its files belong together."""
        if patient.condition.meta:
            log.warning(
                "Episode %d came out otherwise than at first, and passed, so all of it is new.", patient.episode
            )
        self._set_aside(patient)
        self._farm.fill(patient.attempt, outcome)

    def _set_aside(self, patient: _Patient) -> None:
        """A sound video that someone has put in the place of ours is theirs, and is kept."""
        meta, folder = patient.condition.meta, self._farm.episode(patient.episode)
        for name, was in meta.files.items() if meta else ():
            if folder / name in patient.condition.faults and is_other_video(folder / name, was):
                kept = Path(self._farm.root, REPLACED, f"{folder.name}-{uuid.uuid4().hex[:6]}-{name}")
                share(folder / name, ready(kept))
                log.warning("The video that had been put at %s is now %s.", folder / name, kept)
