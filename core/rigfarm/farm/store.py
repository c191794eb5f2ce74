"""A farm's folder: anyone may read it, and one run at a time writes it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from pydantic import ValidationError

from rigfarm.errors import InputError
from rigfarm.farm import folders
from rigfarm.farm.ledger import Ledger
from rigfarm.farm.manifest import Manifest
from rigfarm.farm.records import Attempt, Fingerprint, Meta, Outcome, digest_of, json_by_lines

MANIFEST = "farm.json"


class Farm:
    """Where things are in a farm, and what they hold."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.ledger = Ledger(root / "attempts.jsonl")
        self.dataset = root / "lerobot"
        self.qualification = root / "qualification.json"
        self.contract = root / "contract"
        self.report = root / "report.html"

    @classmethod
    def open(cls, root: Path) -> Self:
        """An existing farm."""
        if not (root / MANIFEST).is_file():
            raise InputError(f"{root}: not a farm, for it has no {MANIFEST}. Give the --out of a `rigfarm run`.")
        return cls(root)

    @cached_property
    def manifest(self) -> Manifest:
        """What it was made from."""
        return Manifest.read(self.root / MANIFEST)

    def episode(self, index: int) -> Path:
        """An episode's folder."""
        return self.root / "episodes" / f"{index:06d}"

    def reject(self, attempt: int) -> Path:
        """The folder of an attempt whose pictures were refused."""
        return self.root / "rejects" / f"{attempt:06d}"

    def folder_of(self, attempt: Attempt) -> Path:
        """Where the rollout is of an attempt whose physics passed."""
        return self.reject(attempt.index) if attempt.episode is None else self.episode(attempt.episode)

    def asset(self, digest: str) -> Path:
        """The file of a mesh or an image."""
        return self.root / "assets" / f"{digest}.npz"

    def meta(self, index: int) -> Meta:
        """An episode's `meta.json`."""
        return self.meta_in(self.episode(index))

    def meta_in(self, folder: Path) -> Meta:
        """That of an episode or of a reject."""
        path = folder / "meta.json"
        try:
            return Meta.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(f"{path}: missing or damaged.") from error


class FarmWriter(Farm):
    """A farm whose lock is held. Attempts are written in index order, an episode before the line that names it."""

    def __init__(self, root: Path, manifest: Manifest, assets: Mapping[str, bytes]) -> None:
        super().__init__(root)
        self.tally = self.ledger.tally()
        self._require_episodes()
        if not (root / MANIFEST).exists():
            self.write(root / MANIFEST, json_by_lines(manifest).encode())
        self._keep(assets)
        self.ledger.mend()
        self._adopt_episode()

    def write(self, path: Path, content: bytes) -> None:
        """Put a file in place in one step."""
        with folders.replacing(path, self.root) as new:
            new.write_bytes(content)

    def commit(self, outcome: Outcome) -> None:
        """Write the next attempt, and its files: an episode if it passed, and else evidence."""
        record = outcome.meta.attempt
        if record.passed:
            record = record.but(episode=self.tally.admitted)
        if outcome.files:
            prints = {name: Fingerprint(sha256=digest_of(each), size=len(each)) for name, each in outcome.files.items()}
            meta = json_by_lines(outcome.meta.but(attempt=record, files=prints)).encode()
            self._keep(outcome.assets)
            with folders.replacing(self.folder_of(record), self.root) as new:
                new.mkdir()
                for name, content in {**outcome.files, "meta.json": meta}.items():
                    (new / name).write_bytes(content)
        self.ledger.append(record)
        self.tally.add(record)

    def _keep(self, assets: Mapping[str, bytes]) -> None:
        for digest, content in assets.items():
            if not self.asset(digest).exists():
                self.write(self.asset(digest), content)

    def _require_episodes(self) -> None:
        for attempt in self.ledger:
            if attempt.episode is not None and not self.episode(attempt.episode).is_dir():
                raise InputError(
                    f"{self.episode(attempt.episode)}: missing. To make it again, delete line {attempt.index + 1} of "
                    f"{self.ledger.path.name} and the lines after it, and repeat the command."
                )

    def _adopt_episode(self) -> None:
        """Write the line of an episode that was in place when the last run was killed."""
        if self.episode(self.tally.admitted).is_dir():
            record = self.meta(self.tally.admitted).attempt
            if record.index == self.tally.attempts:
                self.ledger.append(record)
                self.tally.add(record)


@contextmanager
def claim(
    root: Path, manifest: Manifest, assets: Mapping[str, bytes], vet: Callable[[], object]
) -> Iterator[FarmWriter]:
    """Begin or resume the farm at `root`. `vet` may refuse a new one, and a refusal leaves the folder as it was."""
    folders.require_writable(root)
    _require_ours(root, manifest)
    if not (root / MANIFEST).exists():
        vet()
    folders.create(root)
    # The operating system holds this lock, so it goes with the process however that ends.
    lock = FileLock(root / folders.LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"--out: {root} is in use by another run. Wait for it, or give another folder.") from None
    except OSError as error:
        raise InputError(f"--out: {root} cannot be written to: {error.strerror}.") from error
    try:
        # Another run may have begun a farm here between the look and the lock.
        _require_ours(root, manifest)
        yield FarmWriter(root, manifest, assets)
    finally:
        lock.release()


def _require_ours(root: Path, manifest: Manifest) -> None:
    if not (root / MANIFEST).exists():
        folders.require_empty(root)
    elif differences := Farm(root).manifest.differences(manifest):
        raise InputError(
            f"--out: {root} holds a farm made with other options: {'; '.join(differences)}. "
            "Repeat its options to resume it, or give another folder."
        )
