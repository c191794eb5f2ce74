"""`attempts.jsonl`: every attempt in index order, a line each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from rigfarm.errors import InputError
from rigfarm.farm.folders import sync
from rigfarm.farm.records import Attempt

MOST_LINE_BYTES = 4 << 20
LEAST_PATIENCE = 20
"""Rejects in a row that stop a run."""
LEAST_PATIENCE_WITH_PICTURES = 5
"""Those of them that were filmed first, which may have taken hours."""
_PATIENCE_IN_MEAN_GAPS = 12
"""A farm with a low yield waits longer: a gap of this many times its mean comes by chance once in 160,000."""


@dataclass
class Tally:
    """Counts over the attempts so far."""

    attempts: int = 0
    admitted: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    streak: int = 0
    """Rejects since the last episode."""
    filmed: int = 0
    refused: int = 0
    """Those of the streak that were filmed."""

    def add(self, attempt: Attempt) -> None:
        """Count one more."""
        self.attempts += 1
        self.admitted += attempt.passed
        self.streak = 0 if attempt.passed else self.streak + 1
        self.filmed += attempt.filmed
        self.refused = 0 if attempt.passed else self.refused + attempt.filmed
        if attempt.cause:
            self.causes[attempt.cause] += 1

    @property
    def hopeless(self) -> bool:
        """Whether the latest attempt is the place to give up. A run that is started again waits as long once more."""
        mean_gap = (self.attempts - self.streak) / max(self.admitted, 1)
        patience = max(LEAST_PATIENCE, round(_PATIENCE_IN_MEAN_GAPS * mean_gap))
        return self.streak > 0 and self.streak % patience == 0

    @property
    def blind(self) -> bool:
        """The same, for the attempts that were filmed."""
        refusals_an_episode = (self.filmed - self.refused - self.admitted) / max(self.admitted, 1)
        patience = LEAST_PATIENCE_WITH_PICTURES + round(_PATIENCE_IN_MEAN_GAPS * refusals_an_episode)
        return self.refused > 0 and self.refused % patience == 0


class Ledger:
    """The file. A last line with no line end was cut short by a kill, and does not count."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __iter__(self) -> Iterator[Attempt]:
        for index, line in enumerate(self._whole_lines()):
            try:
                attempt = Attempt.model_validate_json(line)
            except ValidationError:
                attempt = None
            if attempt is None or attempt.index != index:
                way_out = "Delete it and the lines after it, and `rigfarm run` makes those attempts again."
                raise InputError(f"{self.path}: line {index + 1} is not the record of attempt {index}. {way_out}")
            yield attempt

    def tally(self) -> Tally:
        """Count all that is written."""
        tally = Tally()
        for attempt in self:
            tally.add(attempt)
        return tally

    def mend(self) -> None:
        """Cut off a torn last line, so that the next one starts clean."""
        whole = sum(map(len, self._whole_lines()))
        with self.path.open("ab") as file:
            file.truncate(whole)

    def append(self, attempt: Attempt) -> None:
        """Write the next line."""
        with self.path.open("ab") as file:
            file.write(attempt.model_dump_json().encode() + b"\n")
        sync(self.path)

    def _whole_lines(self) -> Iterator[bytes]:
        if self.path.exists():
            with self.path.open("rb") as file:
                while line := file.readline(MOST_LINE_BYTES):
                    if line.endswith(b"\n"):
                        yield line
                    elif len(line) == MOST_LINE_BYTES:
                        raise InputError(
                            f"{self.path}: a line is longer than the limit of {MOST_LINE_BYTES >> 20} MiB."
                        )
