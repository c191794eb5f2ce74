"""`report.html`: one page, which needs no network and no other file."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from rigfarm.ground.destination import REPORT_FILE
from rigfarm.ground.ledger import ledger_of
from rigfarm.ground.outcome import Calibration
from rigfarm.ground.overlays import DRAWN, EXTRA, MISSED, TABLE, Overlay, with_table
from rigfarm.model import Array, Recording, Rig

PICTURE_WIDTH = 640


def write_report(
    folder: Path,
    calibration: Calibration,
    overlays: Mapping[str, Sequence[Overlay]],
    recordings: Sequence[Recording],
    rig: Rig,
) -> None:
    """Describe a calibration whose overlays are in `folder` already."""

    def stored(file: str) -> Array:
        picture = cv2.imdecode(np.frombuffer((folder / file).read_bytes(), np.uint8), cv2.IMREAD_COLOR)
        assert picture is not None
        return cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)

    write_page(
        folder,
        "report.html.jinja",
        calibration,
        recordings[0],
        rig,
        overlays=overlays,
        episodes=[each.episode for each in recordings],
        masked=[name for name, camera in recordings[0].cameras.items() if camera.masks],
        stored=stored,
        with_table=with_table,
        colors={"drawn": DRAWN, "missed": MISSED, "extra": EXTRA, "table": TABLE},
    )


def write_page(
    folder: Path, template: str, calibration: Calibration, recording: Recording, rig: Rig, **findings: object
) -> None:
    """The verdict, the messages and the provenance, round what a template makes of `findings`."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.filters.update(embedded=_embedded)
    page = pages.get_template(template).render(
        calibration=calibration,
        scene=calibration.scene,
        ledger=ledger_of(calibration.scene),
        recording="/".join(recording.path.resolve().parts[-2:]),
        rig=rig.name,
        **findings,
    )
    (folder / REPORT_FILE).write_text(page, encoding="utf-8", errors="replace")


def _embedded(rgb: Array) -> str:
    scale = min(PICTURE_WIDTH / rgb.shape[1], 1)
    small = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, 88))[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
