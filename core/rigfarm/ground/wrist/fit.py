"""Calibrate a camera that rides on an arm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rigfarm.ground.workcell import Workcell
from rigfarm.ground.wrist.account import TURNING, Account
from rigfarm.ground.wrist.edges import openings
from rigfarm.ground.wrist.eye import PLACE, Belief, Eye
from rigfarm.ground.wrist.footage import Footage
from rigfarm.ground.wrist.landmarks import landmarks_of
from rigfarm.ground.wrist.motion import FEWEST_SHOTS, PINNED, Motion, filmed, follow_wrist
from rigfarm.ground.wrist.outline import Outlined, fit_outline
from rigfarm.ground.wrist.ride import Ride, angles
from rigfarm.model import Camera, Floats, Provenance, Rig, SceneCamera, invert, rigid_bodies, subtree, transform

AS_THE_RIG, BEHIND_THE_GRASP = 0.03, 0.05
"""Metres of deviation about where the rig has a camera, and about where a camera usually is."""
USUAL_DISTANCE = 0.14
"""Metres from a wrist camera to the grasp point."""
ALIKE = np.radians(40)
GOOD_ENOUGH = 0.0015
"""Metres of deviation at which motion has said all that the gripper's outline could."""
MOST_SLACK, MOST_NOISE = (0.006, np.radians(1.5)), 3.0
STRAIGHT = 0.004
"""Metres of spread about a line."""
RIG_RANGE = {"m": (-0.03, 0.03), "rad": (-0.2, 0.2)}
RIG_FOCAL_RANGE = 0.2
GIVEN = Provenance(label="measured", note="The recording's intrinsics.")


@dataclass(frozen=True, kw_only=True)
class WristFit:
    """What became of a camera on an arm."""

    camera: SceneCamera | None
    """None where nothing was found, and the rig has no such camera either."""
    messages: Sequence[str] = ()
    residual: float | None = None
    """Pixels by which a tracked point usually misses."""
    support: float | None = None
    """The share of the gripper's drawn outline that lies on the picture's edges, where that was used."""
    landmarks: Floats | None = None
    """The still points of the world that a camera saw, if it was fitted well."""


def fit_wrist_camera(
    cell: Workcell, name: str, arm: str, say: Callable[[str], None], motion: Motion | None = None
) -> WristFit:
    """Fit the camera `name` on an arm. `motion` is from `follow_wrist`, if that was called before `cell` was fitted."""
    say(f"{name}: placing it on the arm")
    recordings = filmed(cell.recordings, name, arm)
    motion = motion.on(cell.rig, recordings) if motion else follow_wrist(cell.rig, recordings, name, arm)
    if motion is None:
        return _unfitted(cell, name, arm)
    ride, footage = motion.bundle.ride, Footage(recordings, name)
    belief, outlined = motion.belief.given(_expectation(ride, name, motion.bundle.eye)), None
    if belief.worst(PLACE)[0] > GOOD_ENOUGH and _has_rigid_outline(ride):
        say(f"{name}: fitting the gripper's outline")
        outlined = fit_outline(ride, openings(ride, footage, motion.lag), footage.size, belief)
    belief = outlined.belief if outlined else belief
    complaints = _complaints(name, motion)
    sources = "the arm's motion" + " and the gripper's outline" * bool(outlined)
    account = Account(name, ride, belief, sources, poor=bool(complaints))
    verdict: Literal["good", "poor"] | None = "poor" if complaints else "good" if account.placed else None
    return WristFit(
        camera=_scene_camera(account, footage).but(verdict=verdict),
        messages=[*complaints, *account.advice(), *_on_the_gripper(account, outlined)],
        residual=motion.bundle.noise * footage.full_size[0] / footage.size[0],
        support=outlined.support if outlined else None,
        landmarks=landmarks_of(motion, belief.eye) if verdict == "good" else None,
    )


def _rigs_own(rig: Rig, name: str, arm: str) -> Camera | None:
    """The rig's camera of that name on that arm, or else its only one there."""
    links = {link.name for link in subtree(rig.links, rig.arm(arm).base)}
    riding = {key: camera for key, camera in rig.cameras.items() if camera.parent in links}
    return riding.get(name) or (next(iter(riding.values())) if len(riding) == 1 else None)


def _expectation(ride: Ride, name: str, eye: Eye) -> Belief:
    """Where a camera that looks this way would be: where the rig says, or else facing the grasp point."""
    rotation, real = eye.link_from_camera[:3, :3], ride.rig.cameras.keys() - ride.rig.placeholders
    place, spread = ride.link_from_tool[:3, 3] - USUAL_DISTANCE * rotation @ (0, 0.2, 1), BEHIND_THE_GRASP
    if own := _rigs_own(ride.rig.but(cameras={key: ride.rig.cameras[key] for key in real}), name, ride.arm.name):
        pose = ride.link_from(own.parent) @ np.array(own.parent_from_camera)
        if angles(pose, eye.link_from_camera) < ALIKE:
            place, spread = pose[:3, 3], AS_THE_RIG
    return Belief.about(replace(eye, link_from_camera=transform(place, rotation)), spread, 10, 1 / PINNED)


def _has_rigid_outline(ride: Ride) -> bool:
    hand = ride.rig.hand(ride.arm)
    return ride.link == hand[0].name and ride.arm.hand is None and any(link.visuals for link in hand)


def _complaints(name: str, motion: Motion) -> list[str]:
    bundle = motion.bundle
    shift, turn, _ = bundle.slack_spread
    if shift > MOST_SLACK[0] or turn > MOST_SLACK[1]:
        return [
            f'Camera "{name}": its pictures and the joints of "{bundle.ride.arm.name}" disagree by '
            f"{1000 * shift:.0f} mm and {np.degrees(turn):.1f}° from frame to frame. "
            "Check the joints' units and signs, and that the camera is firmly fixed."
        ]
    if bundle.noise > MOST_NOISE:
        return [f'Camera "{name}": tracked points miss by {bundle.noise:.0f} pixels. Move slower, or add light.']
    return []


def _on_the_gripper(account: Account, outlined: Outlined | None) -> list[str]:
    if outlined or account.placed or not _has_rigid_outline(account.ride):
        return []
    return [
        f'Camera "{account.name}": the outline of the rig\'s gripper was not found in its pictures. '
        "If the gripper is in view, check that the rig has the same one, with the same fingers and turned the same way."
    ]


def _scene_camera(account: Account, footage: Footage) -> SceneCamera:
    ride, eye, recorded = account.ride, account.belief.eye, footage.recorded
    own, body = _rigs_own(ride.rig, account.name, ride.arm.name), rigid_bodies(ride.rig.links)
    parents = [*([own.parent] if own else []), ride.arm.tool.link, ride.link]
    parent = next(link for link in parents if body[link] == ride.link)
    # Rounding takes off what a pinned figure has strayed by.
    eye = Eye(invert(ride.link_from(parent)) @ eye.link_from_camera, eye.lens.round(4) + 0.0)
    camera = eye.camera(footage.size, parent).resized(*footage.full_size)
    lens = account.lens(camera.K[0][0])
    if recorded.K is not None:
        camera, lens = camera.but(K=recorded.K.tolist(), distortion=recorded.distortion), GIVEN
    return SceneCamera(**dict(camera), provenance={"K": lens, "parent_from_camera": account.pose()})


def _unfitted(cell: Workcell, name: str, arm: str) -> WristFit:
    """The rig's own camera, if it has one on that arm."""
    own, cause = _rigs_own(cell.rig, name, arm), _hindrance(cell, name, arm)
    message = f'Camera "{name}" was not fitted, as {cause}. Record an episode in which you {TURNING}.'
    if own is None:
        return WristFit(camera=None, messages=[f"{message} It is left out, since the rig has no camera on that arm."])
    footage = Footage([each for each in cell.recordings if name in each.cameras], name)
    camera, recorded = own.resized(*footage.full_size), footage.recorded
    doubt = RIG_FOCAL_RANGE * camera.K[0][0]
    lens = Provenance(label="assumed", note="The rig's.", range={"px": (-doubt, doubt)})
    if recorded.K is not None:
        camera, lens = camera.but(K=recorded.K.tolist(), distortion=recorded.distortion), GIVEN
    provenance = {"K": lens, "parent_from_camera": Provenance(label="assumed", note="The rig's.", range=RIG_RANGE)}
    return WristFit(
        camera=SceneCamera(**dict(camera), provenance=provenance), messages=[f"{message} The rig's pose is assumed."]
    )


def _hindrance(cell: Workcell, name: str, arm: str) -> str:
    if not (videos := filmed(cell.recordings, name, arm)):
        return f'there is no video of it with the joints of "{arm}"'
    if len(ride := Ride.of(cell.rig, cell.rig.arm(arm), videos)) < FEWEST_SHOTS:
        return f'the arm "{arm}" hardly moves'
    if np.linalg.eigvalsh(np.cov(ride.poses()[:, :3, 3].T))[1] < STRAIGHT**2:
        return f'the arm "{arm}" keeps to one line'
    return (
        f'too little in its pictures moves as the joints of "{arm}" say: the table may be bare, the camera loose or '
        "on another arm, or a joint's sign or units wrong"
    )
