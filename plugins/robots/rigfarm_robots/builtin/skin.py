"""The maker's meshes, worn over a built-in robot. They are only drawn: physics is the same with them and without."""

import hashlib
import logging
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import Data, Humanoid, Link, Material, Pose, Robot, Vec3, Visual, vertices_of
from rigfarm_robots.reading.files import Files

log = logging.getLogger(__name__)

MAX_DOWNLOAD_BYTES = 64 << 20
TIMEOUT = 30
MISFIT = 0.02
"""Metres by which a mesh's bounds may differ from those of our own shapes."""


class SkinFile(Data):
    """One mesh."""

    path: str
    sha256: str = ""
    """Needed for a download."""
    xyz: Vec3 = (0.0, 0.0, 0.0)
    rpy: Vec3 = (0.0, 0.0, 0.0)
    material: str = ""
    """One of the sheet's, for a file without colours."""


class SkinSource(Data):
    """Where the maker publishes meshes."""

    url: str | None = None
    """Of a pinned commit. The files' paths are added to it. None where no licence to the meshes is known."""
    files: Mapping[str, SkinFile | tuple[SkinFile, ...]]
    """By link."""

    def files_of(self, link: str) -> tuple[SkinFile, ...]:
        """The meshes that a link wears."""
        files = self.files.get(link, ())
        return files if isinstance(files, tuple) else (files,)


class Skin(Data):
    """Meshes as they are kept in the cache."""

    visuals: Mapping[str, tuple[Visual, ...]]

    def on(self, robot: Robot | Humanoid) -> Robot | Humanoid:
        """The robot, wearing it."""
        if isinstance(robot, Humanoid):
            arms = {side: self.on(arm) for side, arm in robot.arms.items()}
            return robot.but(torso=self._dressed(robot.torso), arms=arms)
        return robot.but(links=self._dressed(robot.links), skin="maker")

    def _dressed(self, links: tuple[Link, ...]) -> list[Link]:
        return [link.but(visuals=self.visuals.get(link.name, link.visuals)) for link in links]


def links_of(robot: Robot | Humanoid) -> tuple[Link, ...]:
    """Every link, a torso's first."""
    if isinstance(robot, Humanoid):
        return (*robot.torso, *(link for arm in robot.arms.values() for link in arm.links))
    return robot.links


def read_skin(source: SkinSource, folder: Path, robot: Robot | Humanoid, materials: Mapping[str, Material]) -> Skin:
    """The meshes in or under a folder. They may be of another commit, so long as they fit the links."""
    from rigfarm_robots.reading.mesh_file import Meshes

    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder.")
    meshes, visuals = Meshes(Files(folder / robot.name)), {}
    try:
        for link in (link for link in links_of(robot) if link.name in source.files):
            files = source.files_of(link.name)
            visuals[link.name] = tuple(
                part.visual(Pose.at(file.xyz, file.rpy), part.material or materials.get(file.material, Material()))
                for file in files
                for part in meshes.load(file.path, (1, 1, 1))
            )
            _check_fit(link, visuals[link.name], files[0])
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    return Skin(visuals=visuals)


def _check_fit(link: Link, visuals: tuple[Visual, ...], file: SkinFile) -> None:
    ours, theirs = (np.percentile(vertices_of(shapes), (0, 100), axis=0) for shapes in (link.visuals, visuals))
    if (misfit := np.abs(ours - theirs).max()) > MISFIT:
        raise InputError(f"{file.path} is {misfit * 1000:.0f} mm off the shape of {link.name}. Is it another robot's?")


def download_skin(source: SkinSource, robot: Robot | Humanoid, materials: Mapping[str, Material]) -> Skin:
    """The meshes of the pinned commit. No file is parsed before its checksum is found right."""
    if source.url is None:
        raise InputError(
            f"No licence to the meshes of {robot.name} is known, so they are not downloaded. "
            f"With a copy of your own, run `rigfarm meshes fetch {robot.name} --from FOLDER`."
        )
    files = {file.path: file for link in source.files for file in source.files_of(link)}
    with TemporaryDirectory() as name:
        for count, file in enumerate(files.values(), start=1):
            log.info("Downloading %s (%d of %d)", file.path, count, len(files))
            path = Path(name, file.path)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_download(source.url + file.path, file.sha256, robot.name))
        return read_skin(source, Path(name), robot, materials)


def _download(url: str, sha256: str, robot: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    way_out = f"With a copy of the maker's repository, run `rigfarm meshes fetch {robot} --from FOLDER`."
    try:
        with urlopen(url, timeout=TIMEOUT) as response:
            content: bytes = response.read(MAX_DOWNLOAD_BYTES)
    except (OSError, HTTPException) as error:
        raise RigfarmError(f"{url}: cannot be downloaded: {getattr(error, 'reason', error)}. {way_out}") from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise RigfarmError(f"{url}: the checksum is wrong, so nothing was installed. {way_out}")
    return content
