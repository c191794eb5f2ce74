"""What a recording shows of a real workcell, and how well each part of it is known."""

from collections.abc import Mapping
from typing import Literal

from rigfarm.model.assets import Image
from rigfarm.model.camera import Camera
from rigfarm.model.data import Data, Name
from rigfarm.model.table import Table


class Provenance(Data):
    """Where a quantity came from."""

    label: Literal["measured", "fitted", "assumed", "unknown"]
    note: str = ""


class SceneCamera(Camera):
    """A real camera."""

    iou: float | None = None
    """Mean overlap of the drawn robot with its masks; None where nothing was fitted."""
    plate: Image | None = None
    """What a fixed camera sees with the robot taken away."""
    provenance: Mapping[str, Provenance]
    """By field: at least `K` and `parent_from_camera`."""

    def camera(self) -> Camera:
        """The camera alone."""
        return Camera(**{name: getattr(self, name) for name in Camera.model_fields})


class SceneTable(Table):
    """The real table, as far as it is known."""

    provenance: Mapping[str, Provenance]
    """By field: at least `height`."""

    def table(self) -> Table:
        """The table alone."""
        return Table(**{name: getattr(self, name) for name in Table.model_fields})


class Scene(Data):
    """A real workcell, in the world frame of the rig that it was calibrated with."""

    version: Literal[1] = 1
    cameras: Mapping[Name, SceneCamera]
    table: SceneTable
