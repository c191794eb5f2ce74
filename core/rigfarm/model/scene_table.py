"""A Scene's table, and the objects on it."""

from collections.abc import Mapping

from pydantic import Field, field_validator

from rigfarm.model.assets import Image
from rigfarm.model.data import Data, Name, Vec3
from rigfarm.model.provenance import Provenance, completed
from rigfarm.model.table import Table


class SceneTable(Table):
    """The real table, as far as it is known."""

    texture: Image | None = None
    """The bare top from above, over the whole of `size`: columns run along its +x, and rows along its -y."""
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
    position: Vec3
    """The middle of its footprint, in the world."""
    size: Vec3
    color: Vec3
    """sRGB, from 0 to 1."""
    provenance: Mapping[str, Provenance] = {}
