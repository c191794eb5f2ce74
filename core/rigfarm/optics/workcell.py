"""What the real look takes from a Scene."""

from functools import cached_property

import numpy as np

from rigfarm.model import Image, Rig, Scene, apply, forward_kinematics, invert
from rigfarm.optics.appearance import Finish, Grade, Surroundings, rounded
from rigfarm.optics.photograph import PhotographedTable, blur_of, commonest, read_table
from rigfarm.optics.surroundings import surroundings_from

THICKEST_MOUNT = 0.05
MOST_SOFTNESS = 2.0
BEYOND = 0.6
"""Metres beyond the table, the bases and the fixed cameras at which the surroundings are taken to stand."""


class Workcell:
    """A Scene, as one episode's rig stands in it."""

    def __init__(self, rig: Rig, scene: Scene) -> None:
        self._rig, self._scene = rig, scene
        # An episode's table is drawn within the uncertainty of this one, and what is read from plates is kept.
        self._table = scene.table.table() if scene.table.size == rig.table.size else rig.table
        world_from = forward_kinematics(rig.links, rig.home())
        self._table_from_world = invert(self._table.link().pose.matrix)
        self._bases = apply(self._table_from_world, [world_from[arm.base][:3, 3] for arm in rig.arms])
        fixed = {name: each for name, each in scene.cameras.items() if each.fixed and name in rig.cameras}
        self.plates: dict[str, Image] = {name: each.plate for name, each in fixed.items() if each.plate}
        self.table_known = scene.table.provenance["height"].label in ("measured", "fitted")
        self.top, self.lamp = scene.table.texture, scene.lamp
        self.hands = {name: photos for name, photos in scene.hands.items() if name in rig.cameras}

    @cached_property
    def tables(self) -> dict[str, PhotographedTable]:
        """The table in each plate that shows it."""
        feet = tuple((x, y) for x, y, z in self._bases.tolist() if abs(z) < THICKEST_MOUNT)
        cameras = self._rig.cameras
        tables = {name: read_table(plate, cameras[name], self._table, feet) for name, plate in self.plates.items()}
        return {name: table for name, table in tables.items() if table}

    @property
    def finish(self) -> Finish | None:
        """A finish like the real table's, if anything shows that."""
        if self.top:
            color = rounded(commonest(np.random.default_rng(0).choice(self.top.pixels.reshape(-1, 3), 300)) / 255)
            return Finish(color=color, roughness=0.9)
        return max(self.tables.values(), key=lambda table: table.pixels).finish if self.tables else None

    def surroundings(self) -> Surroundings | None:
        """What cameras without a plate see beyond the table, if there are any such and the plates show any of it."""
        cameras = self._rig.cameras
        if not self.plates or len(self.plates) == len(cameras):
            return None
        eyes = apply(
            self._table_from_world, [np.array(cameras[name].parent_from_camera)[:3, 3] for name in self.plates]
        )
        reach = np.abs([*self._bases[:, :2], *eyes[:, :2], np.divide(self._table.size, 2)]).max(axis=0) + BEYOND
        views = tuple((plate, cameras[name]) for name, plate in self.plates.items())
        return surroundings_from(views, self._table, (round(reach[0], 2), round(reach[1], 2)))

    def grades(self, exposure: float) -> dict[str, Grade]:
        """Each camera's response under light that is `exposure` times the real. One unknown takes the others' mean."""
        scene, grades = self._scene, {}
        known = {name: (it.response.gain, it.response.black) for name, it in scene.cameras.items() if it.response}
        balanced = [np.divide(each, scene.table.gains.get(name, 1.0)) for name, each in known.items()]
        usual = np.mean(balanced or [(Grade().gain, Grade().black)], axis=0)
        for name in self._rig.cameras if known or scene.table.gains else ():
            balance = scene.table.gains.get(name, (1.0, 1.0, 1.0))
            gain, black = np.multiply(known.get(name, usual * balance), exposure)
            softness = 0 if name in self.plates else self._softness(name)
            grades[name] = Grade(gain=rounded(gain), black=rounded(black), scenery=balance, softness=softness)
        return grades

    def _softness(self, name: str) -> float:
        images = [each.images[name] for each in self._scene.references if name in each.images]
        blurs = [blur_of(image) * self._rig.cameras[name].width / image.pixels.shape[1] for image in images]
        # The least, since the camera may have been moving in the others.
        return round(min(*blurs, MOST_SOFTNESS), 2) if blurs else 0.0
