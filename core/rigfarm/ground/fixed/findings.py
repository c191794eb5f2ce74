"""A fit in the Scene's terms: cameras and corrections, each with its provenance, and what the user should know."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from rigfarm.ground.fixed.fit import Fit
from rigfarm.ground.fixed.testimony import Testimony
from rigfarm.ground.fixed.unknowns import Unknown
from rigfarm.ground.fixed.verdict import faults_of, spread_of
from rigfarm.ground.outcome import CameraOutcome, Found, amount, listed
from rigfarm.model import Corrections, Pose, Provenance, SceneCamera

DETERMINED = 0.45
"""An unknown is determined if the recording narrows it to this share of what was thought before."""
WIDEST = 0.08
"""What was thought before counts as no more than this, so that a wild guess is not determined by a rough one."""
TO_RECORD = {
    "lag": "move the arm briskly to and fro in a fixed camera's view",
    "offset": "turn each such joint through much of its range, with the whole arm in a fixed camera's view",
    "base": "move both arms about, with one fixed camera seeing both",
    "mount": "turn the wrist, and open and close the gripper, near a fixed camera",
}
GIVEN = Provenance(label="measured", note="Given with the recording.")
ANCHOR = Provenance(
    label="assumed", note="No picture tells it from a move of the whole world, so the world is measured from it."
)


def found_camera(fit: Fit, name: str) -> Found:
    """Of a camera that is in the fit."""
    seen, recordings = fit.cameras[name], fit.figure.recordings
    faults = ["The arms are swapped."] if fit.swapped else list(faults_of(seen, video=bool(recordings[0].fps)))
    labels = [
        f"episode {recordings[episode].episode}, " * (len(recordings) > 1)
        + recordings[episode].cameras[name].images.label(frame)
        for episode, frame in fit.figure.moments
    ]
    order = [i for i in sorted(range(len(labels)), key=fit.figure.moments.__getitem__) if np.isfinite(seen.overlaps[i])]
    # Where no still agrees, the fault is not the stills'.
    bad = [not seen.agreeing[i] and seen.agreeing.any() and not recordings[0].fps for i in order]
    outcome = CameraOutcome(
        verdict="poor" if faults else "good",
        iou=round(float(seen.overlaps[order].mean()), 4) if order else 0.0,
        iou_by_frame={labels[i]: round(float(seen.overlaps[i]), 4) for i in order},
        bad_stills=tuple(labels[i] for i in compress(order, bad)),
        residual=round(seen.residual, 2),
        agreement=round(seen.agreement, 3),
        followed=seen.followed and round(seen.followed, 3),
    )
    messages = [f'Camera "{name}": the fit is poor. {fault}' for fault in faults]
    if outcome.bad_stills:
        messages.append(
            f'Camera "{name}": these bad stills contradict their joints, and were left out of the fit: '
            f"{listed(outcome.bad_stills)}. Perhaps the arm was moving{', or their masks are wrong' * seen.masked}."
        )
    provenance = _origins(seen, faults)
    camera = SceneCamera(
        **dict(seen.camera), iou=outcome.iou, verdict="poor" if faults else "good", provenance=provenance
    )
    return Found(camera=camera, outcome=outcome, messages=messages)


def _origins(seen: Testimony, faults: Sequence[str]) -> dict[str, Provenance]:
    pose = lens = Provenance(label="unknown", note=f"The best guess of a poor fit. {' '.join(faults[:1])}")
    if not faults and (spread := seen.spread):
        source = "masks" if seen.masked else "frames" + ", and points followed through the video" * bool(seen.followed)
        pose = Provenance(
            label="fitted",
            note=f"To the robot's edges in {seen.agreeing.sum()} {source}; within {spread_of(seen)}.",
            uncertainty={"m": round(spread.metres, 4), "rad": round(spread.radians, 4)},
        )
        lens = Provenance(
            label="fitted",
            note="The focal length, with the pose. Pixels are taken to be square.",
            uncertainty={"px": round(spread.focal * seen.camera.K[0][0], 1)},
        )
    bending = GIVEN if seen.camera.distortion else Provenance(label="assumed", note="None.")
    return {"K": GIVEN if seen.lens_given else lens, "distortion": bending, "parent_from_camera": pose}


def corrections_of(fit: Fit) -> tuple[Corrections, list[str]]:
    """What the fit found of the robots, and messages on what it changed and on what stays undetermined."""
    figure, values, groups = fit.figure, fit.guess.values, dict[str, list[int]]()
    for index, unknown in enumerate(figure.unknowns):
        if unknown.kind != "width":
            groups.setdefault(_key(unknown), []).append(index)
    provenance = {key: _origin(fit, indices) for key, indices in groups.items()}
    first = next(arm for arm in figure.rig.arms if arm.name in figure.recordings[0].arms)
    changed = [unknown for unknown, value in zip(figure.unknowns, values, strict=True) if value]
    moved = {unknown.target for unknown in changed if unknown.kind in ("base", "mount")}
    corrections = Corrections(
        joint_offsets={u.target: round(values[figure.unknowns.index(u)], 5) for u in changed if u.kind == "offset"},
        poses={k.name: Pose.of(figure.parent_from(k, values)) for k in figure.rig.links if k.name in moved},
        lag=round(float(values[figure.which("lag")].sum().clip(-2, 2)), 4),
        provenance={f"joint_offsets.{first.joints[0]}": ANCHOR} | provenance,
    )
    return corrections, [*_changes(fit, groups, provenance), *_gaps(fit, groups, provenance)]


def _key(unknown: Unknown) -> str:
    return {"lag": "lag", "offset": f"joint_offsets.{unknown.target}"}.get(unknown.kind, f"poses.{unknown.target}")


def _origin(fit: Fit, indices: Sequence[int]) -> Provenance:
    """Of one quantity: a number, or the numbers of a pose."""
    unknowns, values = [fit.figure.unknowns[i] for i in indices], fit.guess.values[indices]
    deviations, spreads = fit.open.deviations(fit.figure)[indices], fit.figure.spreads[indices]
    units = {
        unit: [i for i, u in enumerate(unknowns) if u.unit == unit] for unit in dict.fromkeys(u.unit for u in unknowns)
    }
    determined = all(deviations[own].max() < DETERMINED * min(spreads[own].max(), WIDEST) for own in units.values())
    # What a poor fit made of the robots is in its cameras' poses, and may be as wrong.
    doubted = bool(fit.open.terms) and all(any(faults_of(fit.cameras[name], True)) for name in fit.open.terms)
    if (determined or (np.abs(values) > 3 * deviations).any()) and not (doubted or fit.swapped):
        doubts = np.hypot(deviations, fit.open.guess.values[indices] - values)
        note = "With the cameras." if values.any() else "No different from the rig's, as far as the pictures show."
        uncertainty = {unit: round(float(doubts[own].max()), 4) for unit, own in units.items()}
        return Provenance(label="fitted", note=note, uncertainty=uncertainty)
    advice = f"To have it fitted, {TO_RECORD[unknowns[0].kind].replace('each such', 'this')}."
    guessed = unknowns[0].kind == "offset" and fit.figure.recordings[0].arms[unknowns[0].arm].guessed
    if guessed or (values.any() and unknowns[0].kind != "lag"):
        return Provenance(label="unknown", note=f"A best guess. {advice}")
    ranges = {unit: (-2 * float(spreads[own].max()), 2 * float(spreads[own].max())) for unit, own in units.items()}
    return Provenance(label="assumed", note=f"The recording does not determine it. {advice}", range=ranges)


def _changes(fit: Fit, groups: dict[str, list[int]], provenance: dict[str, Provenance]) -> Iterator[str]:
    offsets = []
    for key, indices in groups.items():
        first, values = fit.figure.unknowns[indices[0]], fit.guess.values[indices]
        if provenance[key].label != "fitted" or not values.any():
            continue
        shift, turn = (float(np.linalg.norm(half)) for half in np.array_split(values, 2))
        if first.kind == "offset":
            offsets.append(f"{first.target} {amount(values[0], first.unit, '+')}")
        elif first.kind == "lag" and abs(values[0]) > 0.015:
            yield f"The pictures {'trail' if values[0] > 0 else 'lead'} the joints by {amount(abs(values[0]), 's')}."
        elif first.kind != "lag":
            what = f'The {"base" if first.kind == "base" else "gripper"} of "{first.arm}"'
            yield f"{what} is {amount(shift, 'm')} and {amount(turn, 'rad')} from the rig's; the scene corrects that."
    if offsets:
        yield f"These joints stand off from their readings, and the scene corrects that: {listed(offsets)}."


def _gaps(fit: Fit, groups: dict[str, list[int]], provenance: dict[str, Provenance]) -> Iterator[str]:
    nouns = {
        "lag": "the lag of the pictures",
        "offset": "the zero of ",
        "base": "the base of ",
        "mount": "the mount of ",
    }
    left = [fit.figure.unknowns[groups[key][0]] for key, origin in provenance.items() if origin.label != "fitted"]
    for kind, noun in nouns.items():
        if names := [each.target for each in left if each.kind == kind]:
            yield f"The recording does not determine {noun}{listed(names)}. For that, {TO_RECORD[kind]}."
    if guessed := [name for name, arm in fit.figure.recordings[0].arms.items() if arm.guessed]:
        yield (
            f"The readings of {listed(guessed)} come with no motor calibration, so their zeros were guessed. "
            "Pictures do not determine those of the grippers, or of the first arm's first joint. "
            "Give the calibration files to `rigfarm rig new --motor-calibration`."
        )
