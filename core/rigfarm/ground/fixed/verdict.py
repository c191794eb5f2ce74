"""Whether to believe a camera's fit, and what to tell the user if not."""

from collections.abc import Iterator

import numpy as np

from rigfarm.ground.fixed.search import apart
from rigfarm.ground.fixed.testimony import Testimony

MIN_IOU, MIN_AGREEMENT, MIN_ARM, MIN_EXPLAINED = 0.82, 0.62, 0.5, 0.1
NEAR, MIN_FOLLOWED = 0.52, 0.5
"""Cables and play cost a cheap arm some agreement. This much will do if as many of the followed points bear it out."""
MIN_STILLS, MIN_AGREEING = 3, 0.65
MAX_METRES, MAX_RADIANS = 0.025, np.radians(2)
"""Standard deviations. They are cautious: against known truth, errors are about half as large."""
MORE = {
    False: "Add stills in which the arm stands in different poses, near and far, with more of it in view.",
    True: "Record an episode in which the arm sweeps the whole picture, comes near the camera and goes far from it, "
    "and bends its elbow and wrist.",
}
"""For stills, and for a video."""


def faults_of(seen: Testimony, video: bool) -> Iterator[str]:
    """Each reason to call a fit poor, with the way out."""
    agreeing, shown, more = int(seen.agreeing.sum()), int(np.isfinite(seen.overlaps).sum()), MORE[video]
    if seen.other_focal:
        factor, metres = seen.other_focal
        yield (
            f"The robot fits clearly better with a focal length about {abs(factor - 1):.0%} "
            f"{'longer' if factor > 1 else 'shorter'}, from {metres * 1000:.0f} mm away. Check that the intrinsics are "
            "this camera's, at this picture size, or leave them out to have the focal length fitted."
        )
    if misfit := _misfit(seen):
        yield misfit
        return
    for arm in [arm for arm, agreement in seen.by_arm.items() if agreement < MIN_ARM]:
        yield f'The arm "{arm}" is not where its joints put it. Check its base, and its joints\' signs and units.'
    if agreeing < MIN_AGREEING * shown and video:
        yield f"Only {agreeing} of {shown} frames agree. Check that the camera stood still and dropped no frames."
    elif agreeing < MIN_AGREEING * shown:
        yield (
            f"Only {agreeing} of {shown} stills agree on a pose. "
            "Take each while the arm is at rest, and check that pictures and joints are in the same order."
        )
    elif shown < MIN_STILLS:
        yield f"It takes {MIN_STILLS} frames with the robot in view to check a fit, and this one has {shown}. {more}"
    elif not seen.moves:
        yield f"The robot stands in one pose only, so nothing checks the fit. {more}"
    if seen.rival is not None:
        metres, radians = map(float, apart(np.array(seen.camera.parent_from_camera), seen.rival))
        yield f"Another pose, {metres * 1000:.0f} mm and {np.degrees(radians):.0f}° away, fits as well. {more}"
    elif seen.spread is None:
        yield f"Too little of the robot's outline is in view to determine the pose. {more}"
    elif seen.spread.metres > MAX_METRES or seen.spread.radians > MAX_RADIANS:
        intrinsics = "" if seen.lens_given else " Giving the camera's intrinsics helps too."
        yield f"The pictures leave the pose open by {spread_of(seen)}. {more}{intrinsics}"


def spread_of(seen: Testimony) -> str:
    """The uncertainty in words."""
    if seen.spread is None or seen.spread.metres > 1:
        return "over a metre"
    return f"about {max(seen.spread.metres * 1000, 1):.0f} mm and {max(np.degrees(seen.spread.radians), 0.1):.1f}°"


def _misfit(seen: Testimony) -> str:
    """Why the drawn robot is not on the real one; empty if it is."""
    checks = "Check that the rig is this robot, with its gripper; the joints' order, signs and units"
    iou = np.nan_to_num(seen.overlaps[seen.agreeing] if seen.agreeing.any() else seen.overlaps).mean()
    if seen.masked and iou < MIN_IOU:
        return (
            f"No pose puts the robot on its masks: the overlap is {iou:.2f}, and {MIN_IOU} is needed. {checks}; "
            "that the masks are white on the whole robot and on nothing else; and that it is not tiny in them."
        )
    near = seen.agreement >= NEAR and seen.explained >= MIN_EXPLAINED
    if seen.masked or (near and (seen.agreement >= MIN_AGREEMENT or (seen.followed or 0) >= MIN_FOLLOWED)):
        return ""
    figures = f"{seen.agreement:.0%} of the edges agree ({MIN_AGREEMENT:.0%} are needed)"
    if near:
        return (
            f"The drawn robot is near the real one, but not surely on it: {figures}. Look at the overlays. {checks}. "
            "It helps to tie back cables, and to record with empty grippers and more of the arm in view."
        )
    lost = f" A second try with SAM 2's masks was not made, as {seen.segmenter}." if seen.segmenter else ""
    return (
        f"No pose puts the rig's robot on the one in the pictures: {figures}, "
        f"and it accounts for {max(seen.explained, 0):.0%} of what moves. "
        f"This may be the wrong rig. {checks}; that the camera stood still; and that it sees more of the arm "
        f"than its fingers.{lost}"
    )
