"""`scene_semantics.json` and `report.html` of a person's video."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rigfarm.ground.destination import SEMANTICS_FILE
from rigfarm.ground.human import pictures
from rigfarm.ground.human.watching import Demonstration
from rigfarm.ground.outcome import Calibration
from rigfarm.ground.report import write_page
from rigfarm.ground.scene_file import as_text
from rigfarm.model import Array, Recording, Rig
from rigfarm.model.semantics import Semantics


@dataclass(frozen=True)
class Imitation:
    """One episode of the robot's, from the head camera."""

    frames: Sequence[tuple[int, Array]]
    """Each with the frame of the video that it answers to."""
    failure: str | None


def save_semantics(semantics: Semantics, folder: Path) -> None:
    """Beside `scene.json`."""
    (folder / SEMANTICS_FILE).write_text(as_text(semantics.model_dump(mode="json")), encoding="utf-8")


def write_report(
    folder: Path, calibration: Calibration, seen: Demonstration, robot: Imitation | None, recording: Recording, rig: Rig
) -> None:
    """One page with its pictures in it."""
    footage, moments = seen.footage, pictures.moments(seen.semantics)
    write_page(
        folder,
        "human/report.html.jinja",
        calibration,
        recording,
        rig,
        semantics=seen.semantics,
        moments=[(frame, what, pictures.skeletons(footage, frame)) for frame, what in moments.items()],
        fits={name: list(pictures.fits(thing)) for name, thing in seen.things.items()},
        backdrop=seen.backdrop,
        robot=robot,
        filmed=lambda frame: footage.whole(frame, pictures.SIDE).image,
        colors=pictures.COLORS,
    )
