"""The cameras that ride on an arm. What they show of the joints goes into the fixed cameras' fit, and back."""

from collections.abc import Callable, Sequence

import numpy as np

from rigfarm.ground.fixed.unknowns import Hint
from rigfarm.ground.outcome import CameraOutcome, Found
from rigfarm.ground.workcell import Workcell
from rigfarm.ground.wrist import Motion, carrier_of, fit_wrist_camera, follow_wrist
from rigfarm.model import Floats, Recording, Rig

CAUTION = 2.0
"""On a wrist camera's deviations, which know nothing of a link that bends or a lens that does."""
LEAST_ANGLE, LEAST_LAG = 0.001, 0.01
"""Radians, and the seconds by which one camera's lag may differ from another's."""
MOST_NOISE = 2.0


class Riders:
    """Finds out which cameras ride, and follows the world past each."""

    def __init__(
        self, rig: Rig, recordings: Sequence[Recording], names: Sequence[str], say: Callable[[str], None]
    ) -> None:
        recorded, self._say = recordings[0].cameras, say
        mounts = {
            name: carrier_of(recordings, rig, name)
            if recordings[0].fps and not recorded[name].mount_known
            else recorded[name].mount
            for name in names
        }
        self.arms = {name: arm for name, arm in mounts.items() if arm}
        """By camera, the arm that carries it."""
        self._motions: dict[str, Motion | None] = {}
        for name, arm in self.arms.items():
            say(f"{name}: following the world as the arm moves")
            self._motions[name] = follow_wrist(rig, recordings, name, arm)

    def hints(self) -> list[Hint]:
        """Of the lag, and of the zeros of the joints that carry a camera."""
        hints = []
        for motion in [each for each in self._motions.values() if each and each.bundle.noise < MOST_NOISE]:
            covariance = CAUTION**2 * motion.offsets_covariance + LEAST_ANGLE**2 * np.eye(len(motion.joints))
            hints.append(Hint([("offset", joint) for joint in motion.joints], motion.offsets, covariance))
            variance = (CAUTION * motion.lag_deviation) ** 2 + LEAST_LAG**2
            hints.append(Hint([("lag", "")], np.array([motion.lag]), np.array([[variance]])))
        return hints

    def fit(self, cell: Workcell) -> tuple[dict[str, Found], Floats | None]:
        """What became of each, and the still points that those which were fitted well saw."""
        found, points = {}, []
        for name, arm in self.arms.items():
            each = fit_wrist_camera(cell, name, arm, self._say, self._motions[name])
            outcome = CameraOutcome(
                verdict=(each.camera.verdict or "assumed") if each.camera else "left out",
                residual=each.residual and round(each.residual, 2),
                agreement=each.support and round(each.support, 3),
            )
            found[name] = Found(camera=each.camera, outcome=outcome, messages=each.messages)
            if each.landmarks is not None:
                points.append(each.landmarks)
        return found, np.concatenate(points) if points else None
