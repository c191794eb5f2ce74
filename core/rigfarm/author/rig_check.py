"""`rig check`: every probe, and a picture."""

from dataclasses import dataclass
from pathlib import Path

from rigfarm.author.probes import lifting, servos, static
from rigfarm.author.probes.outcome import Probe, summed_up
from rigfarm.errors import InputError
from rigfarm.model import EpisodeModel, Rig, write_atomically
from rigfarm.protocols import Renderer, Simulator


@dataclass(frozen=True)
class RigCheck:
    """What `rig check` found."""

    passed: bool
    probes: tuple[Probe, ...]
    picture: Path


def check_rig(rig: Rig, simulator: Simulator, renderer: Renderer, picture: Path) -> RigCheck:
    """Probe a rig, and save its picture as a PNG."""
    from rigfarm.author.portrait import portrait

    if picture.suffix.lower() != ".png" or picture.is_dir():
        raise InputError(f"--picture: {picture} must be the name of a .png file.")
    empty = EpisodeModel(rig=rig, objects=(), instruction="")
    runs = [servos.exercise(empty, arm.name, simulator) for arm in rig.arms]
    lifts = [(arm, lifting.lift_block(empty, arm, simulator)) for arm in rig.arms]
    probes = (
        summed_up("self_collision", static.self_collision(empty)),
        summed_up("gravity_hold", (found for run in runs for found in servos.gravity_hold(run))),
        summed_up("tracking", (found for run in runs for found in servos.tracking(run))),
        summed_up("kinematics", (found for run in runs for found in servos.agreement(run))),
        summed_up("reach", static.reach(empty)),
        summed_up("gripper_travel", (found for run in runs for found in servos.gripper_travel(run))),
        summed_up("friction_lift", (found for lift in lifts for found in lifting.friction_lift(*lift))),
        summed_up("cameras", static.cameras(empty)),
    )
    try:
        write_atomically(picture, portrait(lifts[0][1].rollout, renderer))
    except OSError as error:
        raise InputError(f"--picture: {picture} cannot be written: {error.strerror}.") from error
    return RigCheck(all(probe.passed for probe in probes), probes, picture)
