"""The rig's robots as they stood in a recording, ready to be drawn."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from rigfarm.ground.balls import Balls, inner_balls
from rigfarm.model import Array, Camera, Floats, Link, Recording, Rig, forward_kinematics
from rigfarm.optics import Shapes

BALLS_AN_ARM = 40


class Figure:
    """Each visual of the rig is a part of its own, so that a drawing tells which material a pixel shows."""

    def __init__(self, rig: Rig, recording: Recording) -> None:
        self.rig, self.recording = rig, recording
        self.parts = [Link(name=link.name, visuals=(visual,)) for link in rig.links for visual in link.visuals]
        # Unsimplified, since an outline that is slightly off all round would bias the pose.
        self._shapes = Shapes(self.parts)

    def posed(
        self, frames: Sequence[int], widths: Mapping[str, float] = {}, offsets: Mapping[str, float] = {}
    ) -> Floats:
        """`world_from_part` in each frame: frames x parts x 4 x 4. An arm that was not recorded is at home.

        `widths` stand in for grippers that were not recorded, and `offsets` are added to joints.
        """
        poses = []
        for frame in frames:
            positions = self.rig.home()
            for name, recorded in self.recording.arms.items():
                width = widths.get(name) if recorded.gripper is None else float(recorded.gripper[frame])
                positions |= self.rig.arm(name).positions(recorded.joints[frame], width)
            positions |= {joint: positions[joint] + offset for joint, offset in offsets.items()}
            world_from = forward_kinematics(self.rig.links, positions)
            poses.append([world_from[part.name] for part in self.parts])
        return np.array(poses)

    def draw(self, world_from_part: Floats, camera: Camera, world_from_camera: Floats) -> tuple[Array, Array]:
        """Depth, and the index of the part in each pixel or -1."""
        return self._shapes.draw(world_from_part, camera, world_from_camera)

    @cached_property
    def balls(self) -> Balls:
        """A likeness of the robots that is quick enough to try from everywhere."""
        return inner_balls(self.parts, self._shapes, BALLS_AN_ARM * len(self.rig.arms))
