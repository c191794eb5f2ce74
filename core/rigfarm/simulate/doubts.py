"""Variation over what a Scene is unsure of: the range of what is assumed, and the uncertainty of what is fitted."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.model import Camera, Provenance, Rig, Scene, Vec2, random_stream, transform
from rigfarm.simulate.staging import headroom

LEAST_FRICTION, LEAST_TEMPO, LEAST_ZOOM = 0.05, 0.1, 0.5
UNSEEN_RISE = 0.003
"""Metres by which a table may be off the one in a plate: a pixel or two."""


class Doubts:
    """One attempt's draws. Each is an offset from the Scene's value, and is named `scene.<its field>`."""

    def __init__(self, scene: Scene, seed: int) -> None:
        self._scene, self._seed = scene, seed
        self.draws: dict[str, float] = {}

    def applied(self, rig: Rig) -> Rig:
        """A rig that is in the Scene already, as it may just as well be."""
        cameras = {name: self._camera(name, camera) for name, camera in rig.cameras.items()}
        return self._behaving(self._with_table(rig)).but(cameras=cameras)

    def _with_table(self, rig: Rig) -> Rig:
        table, origins = rig.table, self._scene.table.provenance
        # Plates cannot contradict a height that they did not determine. One that they did must stay where they show it.
        shown = origins["height"].label == "fitted" and any(each.plate for each in self._scene.cameras.values())
        most = UNSEEN_RISE if shown else math.inf
        rise = self._offset("table.height", origins["height"], "m", (-most, min(most, headroom(rig))))
        grip = self._offset("table.friction", origins.get("friction"), None, (LEAST_FRICTION - table.friction, 2))
        return rig.but(table=table.but(height=table.height + rise, friction=table.friction + grip))

    def _behaving(self, rig: Rig) -> Rig:
        origins, delay = self._scene.behaviour.provenance if self._scene.behaviour else {}, rig.servos.delay
        delay += self._offset("behaviour.delay", origins.get("delay"), None, (-delay, 1 - delay))
        haste = self._offset("behaviour.tempo", origins.get("tempo"), None, (LEAST_TEMPO - rig.tempo, rig.tempo))
        return rig.but(servos=rig.servos.but(delay=min(max(delay, 0), 1)), tempo=rig.tempo + haste)

    def _camera(self, name: str, camera: Camera) -> Camera:
        """One with a plate stays put: the robot would slide over a photograph that cannot follow."""
        real = self._scene.cameras.get(name)
        if real is None or real.plate:
            return camera
        pose, path, K = real.provenance["parent_from_camera"], f"cameras.{name}", np.array(camera.K)
        # A pose's figures are for the whole of its error, which three axes share.
        shift = [self._offset(f"{path}.{axis}", pose, "m", share=3**-0.5) for axis in "xyz"]
        turn = [self._offset(f"{path}.r{axis}", pose, "rad", share=3**-0.5) for axis in "xyz"]
        zoom = self._offset(f"{path}.focal", real.provenance["K"], "px", (-LEAST_ZOOM * K[0, 0], math.inf))
        if not any((*shift, *turn, zoom)):
            return camera
        K[:2, :2] *= 1 + zoom / K[0, 0]
        moved = np.array(camera.parent_from_camera) @ transform(shift, Rotation.from_rotvec(turn).as_matrix())
        return camera.but(K=K.tolist(), parent_from_camera=moved.tolist())

    def _offset(
        self, name: str, origin: Provenance | None, unit: str | None, limits: Vec2 | None = None, share: float = 1
    ) -> float:
        """Uniform over a range, or with the standard deviation of an uncertainty. A `unit` of None takes any."""
        least, most = np.clip(share * np.array(_span(origin, unit)), *(limits or (-math.inf, math.inf)))
        if most <= least:
            return 0.0
        drawn = random_stream(self._seed, f"scene/{name}").uniform(least, most)
        value = self.draws[f"scene.{name}"] = float(f"{drawn:.4g}")
        return value


def _span(origin: Provenance | None, unit: str | None) -> Vec2:
    spans: dict[str, Vec2] = {}
    if origin and origin.label == "fitted":
        spans = {key: (-math.sqrt(3) * each, math.sqrt(3) * each) for key, each in origin.uncertainty.items()}
    elif origin and origin.label == "assumed":
        spans = {key: (-abs(below), abs(above)) for key, (below, above) in origin.range.items()}
    return spans.get(unit or next(iter(spans), ""), (0.0, 0.0))
