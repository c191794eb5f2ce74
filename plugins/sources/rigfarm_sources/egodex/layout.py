"""EgoDex's names and axes, against Rigfarm's."""

import numpy as np

from rigfarm.model import HAND_JOINTS, SIDES, Floats, Side, transform

TRANSFORMS, CONFIDENCES, CAMERA, INTRINSIC = "transforms", "confidences", "camera", "camera/intrinsic"
FPS = 30

WORLD_FROM_ARKIT = transform(rotation=[[1, 0, 0], [0, 0, -1], [0, 1, 0]])
"""ARKit has y up."""

BODY = {name: name for name in ("hip", *(f"spine{n}" for n in range(1, 8)), *(f"neck{n}" for n in range(1, 5)))} | {
    f"{side}_{part}": side + part.title() for side in SIDES for part in ("shoulder", "arm", "forearm")
}
"""The key of each joint of the body."""


def hand_keys(side: Side) -> list[str]:
    """The key of each of `HAND_JOINTS`."""
    keys = [f"{side}Hand"]
    for joint in HAND_JOINTS[1:]:
        digit, *place = joint.title().split("_")
        keys.append("".join([side, digit, "Finger" * (digit != "Thumb"), *place]))
    return keys


def stored_from_joint(key: str) -> Floats:
    """How the axes that the file stores for a key lie against Rigfarm's."""
    if key == "hip":
        return transform(rotation=[[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    # On the right, ARKit's x points back along the bone, and its y out of the back of the hand.
    return np.diag([-1.0, -1, 1, 1]) if key.startswith("right") else np.eye(4)
