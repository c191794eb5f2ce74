"""What a person's recording must be like, whichever source read it."""

import numpy as np

from rigfarm.model import HAND_JOINTS, HEAD, SIDES, Recording, Side, TrackedHand, are_rigid
from rigfarm.testing.expecting import expect

_INDEX, _MIDDLE, _LITTLE = (HAND_JOINTS.index(f"{digit}_knuckle") for digit in ("index", "middle", "little"))


def expect_a_person(recording: Recording) -> None:
    """Metres, z up, OpenCV's camera axes, and hands that are the right way round."""
    person, camera = recording.person, recording.cameras.get(HEAD)
    if person is None or camera is None or camera.K is None or not recording.fps:
        raise AssertionError(f'it needs `person`, `fps`, and the camera "{HEAD}" with its `K`')
    expect(next(camera.images.read([0])).shape[1::-1] == person.size, "`size` is not the frames' width and height")
    expect(are_rigid(person.world_from_camera).all(), "`world_from_camera` holds more than rotations and translations")
    right, down = np.median(person.world_from_camera[:, 2, :2], axis=0)
    expect(abs(right) < 0.5 and down < 0, "the picture is not upright, or the world's z is not up")
    expect(set(person.hands) == set(SIDES), "it needs both hands, even one that is never seen")
    expect(any(hand.seen.any() for hand in person.hands.values()), "it sees no hand in the sample")
    for side, hand in person.hands.items():
        expect(hand.world_from_joint.shape[1:] == (len(HAND_JOINTS), 4, 4), f"{side}: it needs a pose for each joint")
        expect(are_rigid(hand.world_from_joint).all(), f"{side}: every row must be a pose, seen or not")
        if hand.seen.any():
            camera_from_wrist = np.linalg.inv(person.world_from_camera[hand.seen]) @ hand.world_from_wrist[hand.seen]
            ahead = np.median(camera_from_wrist[:, 2, 3])
            expect(0 < ahead < 1.2, f"{side}: the wrist is {ahead:g} along the camera's z. Metres? OpenCV's axes?")
        if hand.seen.any() and hand.has_fingers:
            _expect_its_axes(side, hand)


def _expect_its_axes(side: Side, hand: TrackedHand) -> None:
    wrist_from_joint = np.linalg.inv(hand.world_from_wrist[hand.seen])[:, None] @ hand.world_from_joint[hand.seen]
    joints = np.median(wrist_from_joint[..., :3, 3], axis=0)
    expect(0.04 < joints[_MIDDLE, 0] < 0.15, f"{side}: the knuckles are not a palm's length along the wrist's x")
    across = (joints[_INDEX, 2] - joints[_LITTLE, 2]) * (1 if side == "right" else -1)
    expect(across > 0.02, f"{side}: the wrist's y does not leave the palm, or this is the other hand")
