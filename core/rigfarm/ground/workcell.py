"""What is known once the cameras are fitted: where every link and camera was in every frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigfarm.ground.lens import Lens
from rigfarm.model import Array, Floats, Recording, Rig, SceneCamera, forward_kinematics
from rigfarm.optics import Shapes


@dataclass(frozen=True, kw_only=True)
class Workcell:
    """Robots and cameras that agree with the pictures."""

    rig: Rig
    """With its bases and grippers where they were found."""
    recordings: Sequence[Recording]
    """One for each episode. Joints are true positions at the instant of each picture: no offset or lag is left."""
    cameras: Mapping[str, SceneCamera]
    """Those that have a pose. One whose `verdict` is not `good` may be far off."""

    def positions(self, frame: int, episode: int = 0) -> dict[str, float]:
        """The joints by name. An arm that was not recorded is at home."""
        positions = self.rig.home()
        for name, recorded in self.recordings[episode].arms.items():
            width = None if recorded.gripper is None else float(recorded.gripper[frame])
            positions |= self.rig.arm(name).positions(recorded.joints[frame], width)
        return positions

    def world_from_links(self, frame: int, episode: int = 0) -> dict[str, Floats]:
        """By link, and for the world itself."""
        return forward_kinematics(self.rig.links, self.positions(frame, episode))

    def world_from_camera(self, name: str, frame: int, episode: int = 0) -> Floats:
        """Of a fixed camera or of one on an arm."""
        camera = self.cameras[name]
        return self.world_from_links(frame, episode)[camera.parent] @ np.array(camera.parent_from_camera)

    def robot_mask(self, name: str, frame: int, episode: int = 0) -> Array:
        """Where the rig's robots are drawn in a camera's own pixels. Cables and brackets are not in it."""
        world_from, camera, lens = self.world_from_links(frame, episode), self.cameras[name], self._lenses[name]
        poses = np.array([world_from[link.name] for link in self.rig.links])
        world_from_camera = world_from[camera.parent] @ np.array(camera.parent_from_camera)
        return lens.bend(self._shapes.draw(poses, lens.pinhole, world_from_camera)[1]) >= 0

    @cached_property
    def _lenses(self) -> dict[str, Lens]:
        return {name: Lens(camera.camera()) for name, camera in self.cameras.items()}

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self.rig.links)
