"""`rigfarm calibrate`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.output import JsonFlag, RigOption

app = typer.Typer()


@app.command()
def calibrate(
    recording: Annotated[Path, Argument(metavar="RECORDING", help="A folder with a recording.yaml, or that file.")],
    rig: RigOption,
    out: Annotated[Path, Option(metavar="SCENE", help="A new folder, or an earlier scene to replace.")],
    source: Annotated[str | None, Option(metavar="NAME", help="The reader; by default the one that fits.")] = None,
    episode: Annotated[int | None, Option(metavar="K", help="Which of the recording's episodes.")] = None,
    json: JsonFlag = False,
) -> int:
    """Find a real workcell's cameras from a recording of its robot."""
    result = api.calibrate(recording, rig=rig, out=out, source=source, episode=episode, progress=output.tell)
    if json:
        output.say_json(result.model_dump(mode="json", exclude={"scene"}) | {"scene": out})
    else:
        for name, camera in result.cameras.items():
            output.say(f"{name}: {camera.verdict}{'' if camera.iou is None else f', mask IoU {camera.iou:.3f}'}")
        output.say(*result.messages, f"Scene:  {out.absolute()}", f"Report: {result.report.absolute()}")
    return output.DONE if result.good else output.FELL_SHORT
