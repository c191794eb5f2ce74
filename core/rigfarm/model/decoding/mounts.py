"""What a recording's cameras are called, and which arm carries each."""

import re
from collections.abc import Iterable
from dataclasses import replace

from rigfarm.model.decoding.columns import arm_named, words
from rigfarm.model.recording import RecordedCamera
from rigfarm.model.rig import Rig

RIDING = {"wrist", "hand", "handeye", "gripper", "eih", "ee", "eef", "tool"}
FIXED = {"high", "low", "overhead", "exterior", "external", "third", "static", "fixed", "agentview", "laptop", "head"}


def camera_names(given: Iterable[str]) -> dict[str, str]:
    """For each name, one that is fit for a file and that no other has."""
    names: dict[str, str] = {}
    for each in given:
        stem = name = re.sub(r"[^\w\-. ]", "_", each).lstrip("-. ")[:60] or "camera"
        while name.casefold() in map(str.casefold, names.values()):
            name = f"{stem}_{len(names)}" if name == stem else f"{name}_"
        names[each] = name
    return names


def with_mount(name: str, camera: RecordedCamera, rig: Rig) -> RecordedCamera:
    """The rig's own camera of that name decides, or else a name that leaves no doubt. "front" leaves some."""
    if name in rig.cameras and name not in rig.placeholders:
        owner = rig.cameras[name].parent.partition("/")[0]
        return replace(camera, mount=owner if any(arm.name == owner for arm in rig.arms) else None)
    said = set(words(name))
    if said & RIDING and not said & FIXED:
        arm = arm_named(name, rig)
        return replace(camera, mount=arm.name if arm else None, mount_known=arm is not None)
    return replace(camera, mount=None, mount_known=bool(said & FIXED and not said & RIDING))
