"""A Scene's table, and the objects on it."""

from collections.abc import Mapping

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator

from rigfarm.errors import suggest
from rigfarm.model.assets import Image
from rigfarm.model.data import Data, Name, Vec3
from rigfarm.model.likeness import LIBRARY
from rigfarm.model.objects.spec import Color, Length
from rigfarm.model.provenance import Provenance, completed
from rigfarm.model.table import Table


class SceneTable(Table):
    """The real table, as far as it is known."""

    texture: Image | None = None
    """The bare top from above, over the whole of `size`: columns run along its +x, and rows along its -y."""
    gains: Mapping[Name, tuple[PositiveFloat, PositiveFloat, PositiveFloat]] = {}
    """By camera: the factor, in linear RGB, from the texture to how that camera shows the table. 1 if left out."""
    provenance: Mapping[str, Provenance] = Field(default={}, validate_default=True)
    """By field: at least `height`."""

    def table(self) -> Table:
        """The table alone."""
        return Table(**{name: getattr(self, name) for name in Table.model_fields})

    @field_validator("provenance")
    @classmethod
    def _complete(cls, given: Mapping[str, Provenance]) -> dict[str, Provenance]:
        return completed(given, ("height",), cls.model_fields)


class SceneObject(Data):
    """Something that stood on the table when the recording began."""

    name: Name
    kind: str = "block"
    """The object of the library that is most like it."""
    position: Vec3
    """The middle of its footprint, in the world. Of several episodes, their mean."""
    yaw: float | None = None
    """The direction of its longer side in the world, give or take half a turn. None for something round."""
    size: tuple[Length, Length, Length]
    """Along that direction, across it, and upwards."""
    color: Color
    """sRGB, from 0 to 1."""
    base_color: Color | None = None
    """That of its lower part, where it has two colours."""
    spread: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat] | None = None
    """How far it stood from there in several episodes, either way: in the world's x and y, and in yaw."""
    provenance: Mapping[str, Provenance] = Field(default={}, validate_default=True)
    """By field: at least `position` and `size`."""

    @field_validator("kind")
    @classmethod
    def _known(cls, kind: str) -> str:
        if kind not in LIBRARY:
            raise ValueError(f'the library has no "{kind}". {suggest(kind, LIBRARY)}')
        return kind

    @field_validator("provenance")
    @classmethod
    def _complete(cls, given: Mapping[str, Provenance]) -> dict[str, Provenance]:
        return completed(given, ("position", "size"), cls.model_fields)
