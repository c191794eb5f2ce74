"""The surface that objects stand on."""

from pydantic import PositiveFloat

from rigfarm.model.data import Data, Vec2
from rigfarm.model.links import Link
from rigfarm.model.shapes import Box, Collider, Material, Visual
from rigfarm.model.transforms import Pose

TABLE = "table"
THICKNESS = 0.04


class Table(Data):
    """A level, rectangular top."""

    height: float = 0.0
    """The z of its surface."""
    centre: Vec2 = (0.35, 0.0)
    size: tuple[PositiveFloat, PositiveFloat] = (1.0, 1.4)
    yaw: float = 0.0
    friction: PositiveFloat = 0.5

    def link(self) -> Link:
        """The top as a link whose origin is the middle of its surface."""
        top, below = Box(size=(*self.size, THICKNESS)), Pose(xyz=(0, 0, -THICKNESS / 2))
        return Link(
            name=TABLE,
            pose=Pose.at((*self.centre, self.height), (0, 0, self.yaw)),
            visuals=(Visual(geometry=top, pose=below, material=Material(color=(0.72, 0.66, 0.56))),),
            colliders=(Collider(geometry=top, pose=below, friction=self.friction),),
        )
