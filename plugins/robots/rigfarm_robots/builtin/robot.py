"""A built-in robot, as the registry sees it."""

from functools import cached_property
from pathlib import Path

from rigfarm.model import Robot, read_yaml, validate
from rigfarm_robots.builtin.sheet import Sheet

DATA = Path(__file__).with_name("data")


class BuiltinRobot:
    """The robot of one data sheet, named after its file."""

    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self._path = path

    @cached_property
    def _sheet(self) -> Sheet:
        return validate(Sheet, read_yaml(self._path), self._path)

    @cached_property
    def _own(self) -> Robot:
        return self._sheet.robot(self.name)

    def load(self) -> Robot:
        """The robot, in the maker's meshes where they have been fetched."""
        return self._own
