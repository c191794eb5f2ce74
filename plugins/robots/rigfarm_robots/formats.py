"""URDF and MJCF as the registry sees them. The analysis takes seconds, so its result is cached by content."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element

from pydantic import ValidationError

from rigfarm.errors import InputError
from rigfarm.model import Data, Humanoid, Robot, cache_folder, read_bytes
from rigfarm_robots import store
from rigfarm_robots.description import Description
from rigfarm_robots.reading.files import Files, Lookup
from rigfarm_robots.reading.xml_file import MAX_BYTES, read_xml, root_tag


class _Import(Data):
    lookups: tuple[Lookup, ...]
    robot: Robot | Humanoid


class _XmlFormat:
    name: str
    tag: str
    suffixes: tuple[str, ...]

    def _root(self, path: Path, files: Files) -> Element:
        return read_xml(path)

    def _describe(self, root: Element, files: Files, name: str) -> Description:
        raise NotImplementedError

    def reads(self, path: Path) -> bool:
        """Whether the file is in this format, going by its outermost element before its suffix."""
        tag = root_tag(path)
        return tag == self.tag or (tag is None and path.is_file() and path.suffix.lower() in self.suffixes)

    def read(self, path: Path) -> Robot | Humanoid:
        """The robot that the file describes."""
        try:
            return self._cached(path)
        except InputError as error:
            raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{path}: {error.title} {fault['loc'][0]}: {fault['msg'].lower()}.") from error

    def _cached(self, path: Path) -> Robot | Humanoid:
        content = read_bytes(path, MAX_BYTES)
        key = hashlib.sha256(_method() + path.name.encode(errors="replace") + content).hexdigest()[:32]
        entry = cache_folder() / "robots" / f"{key}.zip"
        if (stored := store.load(entry, _Import)) and Files(path).agree_with(stored.lookups):
            return stored.robot
        from rigfarm_robots.analysis.robot import analyse

        files = Files(path)
        root = self._root(path, files)
        robot = analyse(self._describe(root, files, root.get("name") or root.get("model") or path.name.split(".")[0]))
        # A cache that cannot be written costs time only.
        with suppress(OSError):
            store.save(entry, _Import(lookups=tuple(files.lookups.values()), robot=robot))
        return robot


@cache
def _method() -> bytes:
    """A hash of this package's code, so that no result outlives the analysis that made it."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))).digest()


class Urdf(_XmlFormat):
    """The Unified Robot Description Format of ROS, plain or as xacro."""

    name, tag, suffixes = "urdf", "robot", (".urdf", ".xacro")

    def _root(self, path: Path, files: Files) -> Element:
        from rigfarm_robots.reading.xacro_file import expand, is_xacro

        root = read_xml(path)
        return expand(root, path, files) if is_xacro(root) else root

    def _describe(self, root: Element, files: Files, name: str) -> Description:
        from rigfarm_robots.reading.urdf import read_urdf

        return read_urdf(root, files, name)


class Mjcf(_XmlFormat):
    """MuJoCo's format."""

    name, tag, suffixes = "mjcf", "mujoco", (".mjcf",)

    def _describe(self, root: Element, files: Files, name: str) -> Description:
        from rigfarm_robots.reading.mjcf import read_mjcf

        return read_mjcf(root, files, name)
