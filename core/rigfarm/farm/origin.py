"""A farm as the supply of another's rollouts."""

import logging
from functools import cached_property
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.farm.damage import MENDING, assets_of, whole_asset
from rigfarm.farm.job import Job
from rigfarm.farm.records import ROLLOUT, Attempt, Meta, Outcome, digest_of
from rigfarm.farm.store import Farm, content_of
from rigfarm.model import EpisodeModel, Rollout
from rigfarm.model.archives import MAX_ARCHIVE_BYTES

log = logging.getLogger(__name__)


def job_in(farm: Farm) -> Job:
    """What a farm was made from."""
    manifest = farm.manifest
    try:
        return manifest.job(farm.read_asset)
    except (InputError, ValueError) as error:
        raise InputError(f"{farm.root}: its farm.json or its assets cannot be read: {error}") from error


class Rollouts:
    """A farm's attempts, each as it stood when its physics had been judged."""

    def __init__(self, root: Path) -> None:
        self.farm = Farm.open(root)
        self.job = job_in(self.farm)
        self.attempts = list(self.farm.ledger)
        self._gone = {each.index for each in self.attempts if each.filmed and not each.passed and not self._has(each)}
        if self._gone:
            log.warning("%s: %d rollouts in rejects/ are missing or damaged, and are left out.", root, len(self._gone))
        self.sound = [attempt for attempt in self.attempts if self._usable(attempt)]
        """Those whose physics passed, whatever became of their pictures."""
        if not self.sound:
            raise InputError(f"{root}: it has no episodes yet.")

    @cached_property
    def sample(self) -> EpisodeModel:
        """The first one's model."""
        return Rollout.load(self.farm.folder_of(self.sound[0])).model

    def wanted(self, n: int | None, out: Path) -> int:
        """How many episodes to ask for; by default all, with those that `out` drew before their rollouts went."""
        most = len(self.sound)
        if self._gone:
            most += sum(each.passed and each.index in self._gone for each in Farm(out).ledger)
        if n is not None and n > most:
            raise InputError(f"-n: {self.farm.root} has {most} rollouts, not {n}. Extend it with `rigfarm run` first.")
        return most if n is None else n

    def outcome(self, index: int, job: Job) -> Outcome:
        """What `stages.attempt` gave for this index."""
        was = self.attempts[index]
        # Time and money are counted in the farm where they were spent.
        record = was.but(seconds={}, cost=0.0, episode=None)
        if index in self._gone:
            # It is not drawn here, so it must not count against this renderer.
            detail = "Its rollout in rejects/ is missing or damaged."
            record = record.but(stage="audit", cause="no_rollout", detail=detail, also=())
        if not self._usable(was):
            return Outcome(Meta(attempt=record, instruction=job.task.instruction, steps=0, fps=job.rig.rate))
        meta = self.farm.meta_in(self.farm.folder_of(was))
        content, assets = self._rollout(was, meta)
        record = record.but(stage="audit", verdict="pass", cause=None, detail=None, also=())
        instruction = (job.origin and job.origin.instruction) or meta.instruction
        fresh = Meta(attempt=record, instruction=instruction, steps=meta.steps, fps=meta.fps)
        return Outcome(fresh, {ROLLOUT: content}, {name: self._asset(name) for name in assets - job.assets.keys()})

    def _usable(self, attempt: Attempt) -> bool:
        return (attempt.passed or attempt.filmed) and attempt.index not in self._gone

    def _has(self, reject: Attempt) -> bool:
        try:
            self._rollout(reject, self.farm.meta_in(self.farm.folder_of(reject)))
        except InputError:
            return False
        return True

    def _rollout(self, attempt: Attempt, meta: Meta) -> tuple[bytes, set[str]]:
        """The file, and the hashes that it names."""
        path = self.farm.folder_of(attempt) / ROLLOUT
        content = content_of(path, MAX_ARCHIVE_BYTES)
        if not content or (ROLLOUT in meta.files and meta.files[ROLLOUT].sha256 != digest_of(content)):
            raise InputError(f"{path}: missing or damaged. {MENDING}")
        return content, assets_of(content)

    def _asset(self, digest: str) -> bytes:
        if (content := whole_asset(self.farm, digest)) is None:
            raise InputError(f"{self.farm.asset(digest)}: missing or damaged. {MENDING}")
        return content
