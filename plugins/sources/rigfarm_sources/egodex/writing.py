"""A person's poses as an EgoDex file."""

from pathlib import Path

import numpy as np

from rigfarm.model import HEAD, Floats, Label, Recording, invert
from rigfarm_sources.egodex import layout


def write_poses(recording: Recording, path: Path) -> None:
    """Where a hand is not seen, its confidence says so. Joints of the body that the recording lacks are left out."""
    import h5py

    person = recording.person
    assert person is not None
    poses: dict[str, Floats] = {layout.CAMERA: person.world_from_camera}
    confidences: dict[str, Floats] = {}
    for side, hand in person.hands.items():
        for index, key in enumerate(layout.hand_keys(side)):
            poses[key] = hand.world_from_joint[:, index]
            if hand.confidence is not None:
                confidences[key] = hand.confidence[:, index]
            elif not hand.seen.all():
                confidences[key] = hand.seen * 1.0
    for name, joint in person.body.items():
        poses[layout.BODY[name]] = joint.world_from_joint
        if joint.confidence is not None:
            confidences[layout.BODY[name]] = joint.confidence
    told: dict[str, Label | None] = {"llm_description": recording.instruction, "llm_objects": person.objects or None}
    with h5py.File(path, "w", locking=False) as file:
        file[layout.INTRINSIC] = np.asarray(recording.cameras[HEAD].K, np.float32)
        for key, each in poses.items():
            stored = invert(layout.WORLD_FROM_ARKIT) @ each @ invert(layout.stored_from_joint(key))
            file[f"{layout.TRANSFORMS}/{key}"] = stored.astype(np.float32)
        for key, each in confidences.items():
            file[f"{layout.CONFIDENCES}/{key}"] = each.astype(np.float32)
        for name, label in (person.labels or told).items():
            if label is not None:
                file.attrs[name] = np.array(label, h5py.string_dtype()) if isinstance(label, tuple) else label
