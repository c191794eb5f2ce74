"""`make.json`: what a farm's scene and task were made from, so that `rigfarm make` resumes only its own work."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import ValidationError

from rigfarm.author.certify.certificate import physical
from rigfarm.errors import InputError
from rigfarm.farm import folders
from rigfarm.model import Data, Rig, write_atomically


class Making(Data):
    """The options that the stages before the run depend on."""

    version: Literal[1] = 1
    recording: str
    """The end of its path, so that it may be moved."""
    rig: str
    source: str | None
    episodes: tuple[int, ...]
    mirror: bool = False
    request: str
    """Without its count."""

    @classmethod
    def of(
        cls, recording: Path, rig: Rig, source: str | None, episodes: Sequence[int], mirror: bool, request: str
    ) -> Self:
        """From a command's options."""
        name = "/".join(recording.resolve().parts[-2:]).encode(errors="replace").decode()
        return cls(
            recording=name, rig=physical(rig), source=source, episodes=tuple(episodes), mirror=mirror, request=request
        )

    def claim(self, farm: Path) -> bool:
        """Begin or resume at `farm`, and say whether its scene is there. Until it is, the options may still change."""
        folders.require_writable(farm)
        folders.require_unused(farm)
        path, calibrated = farm / folders.MAKE_FILE, (farm / folders.MAKE_SCENE / "scene.json").is_file()
        if not (calibrated and path.exists()):
            folders.require_empty(farm)
            folders.create(farm)
            write_atomically(path, self.model_dump_json(indent=1))
            return False
        try:
            earlier = dict(Making.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise InputError(f"{path}: damaged, or from another version. Give another --out.") from None
        if changed := [field for field, value in self if earlier[field] != value]:
            raise InputError(
                f"--out: {farm} was begun with another {' and '.join(changed)}: see {path.name} there. Repeat its "
                f"options, or give another folder. `rigfarm author --scene` can use its scene again."
            )
        return True
