"""The keys of `recording.yaml`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from rigfarm.model import Data, Name

Unit = Literal["rad", "deg", "m", "mm"]
Pattern = Annotated[str, Field(min_length=1)]


class TableEntry(Data):
    """Where numbers are kept: one table with a row a frame, or one file a frame."""

    path: Pattern
    field: str | None = None
    """In JSON, the key that holds them; dots lead into nested objects."""
    columns: tuple[int | str, ...] | None = None
    """Which of them, in the rig's order: numbers from 0, or names in a header line."""
    units: tuple[Unit, ...] = ()
    """One, or for an arm that both turns and slides, one of each kind. The default is radians and metres."""

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given

    @field_validator("units", mode="before")
    @classmethod
    def _one_unit(cls, given: Any) -> Any:
        units = [given] if isinstance(given, str) else given
        if not isinstance(units, list | tuple) or any(unit not in ("rad", "deg", "m", "mm") for unit in units):
            raise ValueError(f"no unit {given!r:.40}. Choices: rad, deg, m, mm")
        return units

    @field_validator("columns", mode="before")
    @classmethod
    def _distinct_columns(cls, given: Any) -> Any:
        if given is None:
            return None
        columns = given if isinstance(given, list | tuple) else [given]
        if not columns or not all(type(each) is str or (type(each) is int and each >= 0) for each in columns):
            raise ValueError("expected a list of numbers from 0, or of names in the header line")
        if len(set(columns)) < len(columns):
            raise ValueError("a column is given twice")
        return columns

    @model_validator(mode="after")
    def _one_of_a_kind(self) -> Self:
        if {"rad", "deg"} <= set(self.units) or {"m", "mm"} <= set(self.units):
            raise ValueError("give at most one unit of angle and one of length")
        return self


class ArmEntry(Data):
    """One arm's readings."""

    joints: TableEntry
    gripper: TableEntry | None = None
    """The width between the pads."""
    commands: TableEntry | None = None
    """What the joints were told after each frame."""
    gripper_commands: TableEntry | None = None


class CameraEntry(Data):
    """One camera's files."""

    images: Pattern
    """Image files, or one video."""
    masks: Pattern | None = None
    """The same, white on the robot and black elsewhere."""
    intrinsics: Pattern | None = None
    mount: str | None = None
    """The arm that carries it, or `world`."""


class FolderFile(Data):
    """A whole `recording.yaml`. Paths start from its folder."""

    version: Literal[1] = 1
    fps: Annotated[float, Field(gt=0, le=500)] | None = None
    instruction: str | None = None
    arms: Annotated[Mapping[Name, ArmEntry], Field(min_length=1)]
    cameras: Annotated[Mapping[Name, CameraEntry], Field(min_length=1)]
