"""Whether to believe a fit, and what to tell the user if not."""

from collections.abc import Iterator, Sequence

import numpy as np

from rigfarm.ground.fit import Fit
from rigfarm.ground.search import apart

MIN_IOU = 0.82
MIN_STILLS, MIN_AGREEING = 3, 0.65
MAX_METRES, MAX_RADIANS = 0.02, np.radians(1.0)
MORE_POSES = "Add stills in which the arm stands in different poses, near and far, with more of it in view."
NAMED = 12


def faults_of(fit: Fit) -> Iterator[str]:
    """Each reason to call a fit poor, with the way out."""
    agreeing, shown = int(fit.agreeing.sum()), int(fit.shown.sum())
    iou = fit.overlaps[fit.agreeing if agreeing else fit.shown].mean()
    if fit.suspect:
        yield (
            f"The masks fit clearly better with {fit.suspect.change}, from {fit.suspect.metres * 1000:.0f} mm away. "
            f"Check {fit.suspect.check}."
        )
    if iou < MIN_IOU:
        yield (
            f"No pose puts the robot on its masks: the overlap is {iou:.2f}, and {MIN_IOU} is needed. "
            "Check that the rig is this robot, with its gripper; the joints' order and units; the intrinsics; "
            "that the masks are white on the whole robot and on nothing else; and that it is not tiny in them."
        )
        return
    if agreeing < MIN_AGREEING * shown:
        yield (
            f"Only {agreeing} of {shown} stills agree on a pose. "
            "Take each while the arm is at rest, and check that pictures and joints are in the same order."
        )
    elif agreeing < MIN_STILLS:
        yield f"It takes {MIN_STILLS} stills that agree to check a fit, and this one has {agreeing}. {MORE_POSES}"
    elif not fit.moves:
        yield f"The robot stands in one pose only, so nothing checks the fit. {MORE_POSES}"
    if fit.rival is not None:
        metres, radians = apart(fit.world_from_camera, fit.rival)
        yield f"Another pose, {metres * 1000:.0f} mm and {np.degrees(radians):.0f}° away, fits as well. {MORE_POSES}"
    elif fit.uncertainty is None:
        yield f"The masks have too little outline to determine the pose. {MORE_POSES}"
    elif fit.uncertainty.metres > MAX_METRES or fit.uncertainty.radians > MAX_RADIANS:
        yield f"The masks leave the pose open by {spread_of(fit)}. {MORE_POSES}"


def spread_of(fit: Fit) -> str:
    """The uncertainty in words."""
    if fit.uncertainty is None or fit.uncertainty.metres > 1:
        return "over a metre"
    return (
        f"about {max(fit.uncertainty.metres * 1000, 1):.0f} mm and {max(np.degrees(fit.uncertainty.radians), 0.1):.1f}°"
    )


def listed(names: Sequence[str]) -> str:
    """Names for a message; the report has them all."""
    rest = len(names) - NAMED
    return ", ".join(names[:NAMED]) + (f" and {rest} more" if rest > 0 else "")
