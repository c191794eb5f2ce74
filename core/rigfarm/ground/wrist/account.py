"""What to call a wrist camera's figures, and what to tell its owner."""

from dataclasses import dataclass

import numpy as np

from rigfarm.ground.wrist.eye import FOCAL, PLACE, TURN, Belief
from rigfarm.ground.wrist.ride import Ride, angles
from rigfarm.model import Floats, Provenance

KNOWN_PLACE, KNOWN_TURN, KNOWN_FOCAL = 0.008, np.radians(2), 0.03
"""The largest standard deviations, in metres, radians and as a share, of what is called fitted."""
RANGE = 2.0
"""Standard deviations either way, for what is only assumed."""
DIRECTIONS = ("across its picture", "up and down its picture", "along its line of sight")
TURNING = "turn the wrist by 30° or more about two different axes while the camera looks at the table"
DOUBTED = Provenance(label="unknown", note="The best guess of a poor fit.")


@dataclass(frozen=True)
class Account:
    """Of one camera."""

    name: str
    ride: Ride
    belief: Belief
    sources: str
    """What it was fitted to, to follow "Fitted to"."""
    poor: bool
    """Whether pictures and joints contradict each other, so that the deviations mean little."""

    @property
    def placed(self) -> bool:
        """Whether the recording determines its pose in every direction."""
        return self.belief.worst(PLACE)[0] < KNOWN_PLACE and self.belief.worst(TURN)[0] < KNOWN_TURN

    def pose(self) -> Provenance:
        """With the largest of its deviations, and in the note each of them."""
        if self.poor:
            return DOUBTED
        (metres, _), (radians, _) = self.belief.worst(PLACE), self.belief.worst(TURN)
        each = ", ".join(
            f"{1000 * sd:.1f} mm {way}" for sd, way in zip(self.belief.deviations, DIRECTIONS, strict=False)
        )
        if self.placed:
            note = f"Fitted to {self.sources}. Deviations: {each}."
            return Provenance(label="fitted", note=note, uncertainty={"m": metres, "rad": radians})
        note = f"Not determined by {self.sources}. Deviations: {each}, and {np.degrees(radians):.1f}°."
        return Provenance(label="assumed", note=note, range=_either_way(m=RANGE * metres, rad=RANGE * radians))

    def lens(self, focal: float) -> Provenance:
        """Of a focal length in the recording's pixels."""
        if self.poor:
            return DOUBTED
        share = float(self.belief.deviations[FOCAL])
        if share < KNOWN_FOCAL:
            return Provenance(label="fitted", note=f"Fitted to {self.sources}.", uncertainty={"px": share * focal})
        note = f"Not determined by {self.sources}."
        return Provenance(label="assumed", note=note, range=_either_way(px=RANGE * share * focal))

    def advice(self) -> list[str]:
        """What is left open, and what to record so as to settle it."""
        (metres, way), (radians, _) = self.belief.worst(PLACE), self.belief.worst(TURN)
        open_figures = [
            f"its place {_direction(way)} (±{1000 * RANGE * metres:.0f} mm)" * (metres >= KNOWN_PLACE),
            f"its aim (±{np.degrees(RANGE * radians):.0f}°)" * bool(radians >= KNOWN_TURN),
            "its focal length" * bool(self.belief.deviations[FOCAL] >= KNOWN_FOCAL),
        ]
        if not any(open_figures):
            return []
        return [
            f'Camera "{self.name}": the recording does not determine {" or ".join(filter(None, open_figures))}, '
            f"so that is assumed. The wrist turns by {_widest_turn(self.ride):.0f}° at most. "
            f"Record an episode in which you {TURNING}, and open and close the gripper in its view."
        ]


def _widest_turn(ride: Ride) -> float:
    """Degrees between the link's first orientation and the farthest from it."""
    poses = ride.poses()
    return float(np.degrees(angles(poses, poses[0]).max()))


def _direction(way: Floats) -> str:
    return DIRECTIONS[int(np.abs(way).argmax())]


def _either_way(**extents: float) -> dict[str, tuple[float, float]]:
    return {unit: (-extent, extent) for unit, extent in extents.items()}
