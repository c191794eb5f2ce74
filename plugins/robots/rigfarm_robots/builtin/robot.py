"""A built-in robot, as the registry sees it."""

import logging
from functools import cached_property
from pathlib import Path

from rigfarm.errors import RigfarmError
from rigfarm.model import Humanoid, Robot, cache_folder
from rigfarm_robots import store
from rigfarm_robots.builtin.sheet import HumanoidSheet, MirrorSheet, Sheet, read_sheet
from rigfarm_robots.builtin.skin import Skin, download_skin, read_skin

log = logging.getLogger(__name__)

DATA = Path(__file__).with_name("data")


class BuiltinRobot:
    """The robot of one data sheet, named after its file."""

    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self._path = path

    @cached_property
    def _sheet(self) -> Sheet | HumanoidSheet | MirrorSheet:
        return read_sheet(self._path)

    @cached_property
    def _own(self) -> Robot | Humanoid:
        return self._sheet.robot(self.name)

    @property
    def _skin_path(self) -> Path:
        return cache_folder() / "meshes" / self.name / "skin.zip"

    def load(self) -> Robot | Humanoid:
        """The robot, in the maker's meshes where they have been fetched."""
        if skin := store.load(self._skin_path, Skin):
            return skin.on(self._own)
        if self._skin_path.exists():
            log.warning("%s is damaged and is not used. Run `rigfarm meshes fetch %s`.", self._skin_path, self.name)
        return self._own

    def fetch_meshes(self, folder: Path | None) -> Path:
        """Install the maker's meshes in the cache, from a local folder or else from the network."""
        source, materials = self._sheet.skin, self._sheet.materials
        if folder is None:
            skin = download_skin(source, self._own, materials)
        else:
            skin = read_skin(source, folder, self._own, materials)
        try:
            store.save(self._skin_path, skin)
        except OSError as error:
            raise RigfarmError(f"{self._skin_path}: {error.strerror}. Set RIGFARM_CACHE to another folder.") from error
        return self._skin_path.parent
