"""A farm's folder: anyone may read it, and one run at a time writes it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from rigfarm.errors import InputError, RigfarmError
from rigfarm.farm import folders
from rigfarm.farm.ledger import Ledger
from rigfarm.farm.manifest import Manifest
from rigfarm.farm.records import META, Attempt, Fingerprint, Meta, Outcome, json_by_lines, seal_of
from rigfarm.locks import locked
from rigfarm.model import read_bytes, read_json, validate
from rigfarm.model.archives import MAX_ARCHIVE_BYTES

MANIFEST = "farm.json"
MOST_META_BYTES = 16 << 20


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

    def read_asset(self, digest: str) -> bytes:
        """That file's content."""
        return read_bytes(self.asset(digest), MAX_ARCHIVE_BYTES)

    def meta(self, index: int) -> Meta:
        """An episode's `meta.json`."""
        return self.meta_in(self.episode(index))

    def meta_in(self, folder: Path) -> Meta:
        """That of an episode or of a reject."""
        return validate(Meta, read_json(folder / META, MOST_META_BYTES), folder / META)


class FarmWriter(Farm):
    """A farm whose lock is held. Attempts are written in index order, an episode before the line that names it."""

    def __init__(self, root: Path, manifest: Manifest, assets: Mapping[str, bytes]) -> None:
        super().__init__(root)
        self.tally = self.ledger.tally()
        if not (root / MANIFEST).exists():
            self.write(root / MANIFEST, json_by_lines(manifest).encode())
        self.keep(assets)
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
            self.fill(record, outcome)
        self.ledger.append(record)
        self.tally.add(record)

    def fill(self, record: Attempt, outcome: Outcome) -> None:
        """Write the folder of an attempt, in place of any that is there."""
        prints = {name: Fingerprint.of(content) for name, content in outcome.files.items()}
        meta = outcome.meta.but(attempt=record, files=prints)
        meta = meta.but(seal=seal_of(meta.model_dump(mode="json")))
        self.keep(outcome.assets)
        with folders.replacing(self.folder_of(record), self.root) as new:
            new.mkdir()
            for name, content in {**outcome.files, META: json_by_lines(meta).encode()}.items():
                (new / name).write_bytes(content)

    def keep(self, assets: Mapping[str, bytes]) -> None:
        """Write the assets that are missing or damaged."""
        for digest, content in assets.items():
            if content_of(self.asset(digest), len(content)) != content:
                self.write(self.asset(digest), content)

    def _adopt_episode(self) -> None:
        """Write the line of an episode that was in place when the last run was killed."""
        try:
            record = self.meta(self.tally.admitted).attempt
        except InputError:
            return
        if (record.index, record.episode) == (self.tally.attempts, self.tally.admitted):
            self.ledger.append(record)
            self.tally.add(record)


def content_of(path: Path, most: int) -> bytes | None:
    """A file's bytes; None if it is no file, cannot be read or has more than `most`."""
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= most else None
    except OSError:
        return None


@contextmanager
def claim(
    root: Path, manifest: Manifest, assets: Mapping[str, bytes], vet: Callable[[], object]
) -> Iterator[FarmWriter]:
    """Begin or resume the farm at `root`. `vet` may refuse a new one, and a refusal leaves the folder as it was."""
    require_claimable(root, manifest)
    if not (root / MANIFEST).exists():
        vet()
    folders.create(root)
    try:
        with locked(root):
            # Another run may have begun a farm here between the look and the lock.
            _require_ours(root, manifest)
            yield FarmWriter(root, manifest, assets)
    except OSError as error:
        if error.errno not in folders.NO_ROOM:
            raise
        way_out = "Finished episodes are kept. Make room, and the same command resumes."
        raise RigfarmError(f"{root}: {error.strerror}. {way_out}") from error


def require_claimable(root: Path, manifest: Manifest) -> None:
    """Refuse what `claim` would, and touch nothing."""
    folders.require_writable(root)
    _require_ours(root, manifest)
    folders.require_unused(root)


def _require_ours(root: Path, manifest: Manifest) -> None:
    if not (root / MANIFEST).exists():
        return folders.require_empty(root)
    farm = Farm(root)
    if differences := farm.manifest.differences(manifest):
        # A field that a later release has added, with a default, changes the hashes and not the job.
        with suppress(InputError, ValueError):
            differences = Manifest.of(farm.manifest.job(farm.read_asset)).differences(manifest)
    if differences:
        raise InputError(
            f"--out: {root} holds a farm made with other options: {'; '.join(differences)}. "
            "Repeat its options to resume it, or give another folder."
        )
