"""`rigfarm calibrate`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.author import BudgetOption
from rigfarm.cli.output import JsonFlag, RigOption

app = typer.Typer()


@app.command()
def calibrate(
    recording: Annotated[Path, Argument(metavar="RECORDING", help="A dataset, an episode or a recording.yaml.")],
    rig: RigOption,
    out: Annotated[Path, Option(metavar="SCENE", help="A new folder, or an earlier scene to replace.")],
    source: Annotated[str | None, Option(metavar="NAME", help="The reader; by default the one that fits.")] = None,
    episode: Annotated[list[int] | None, Option(metavar="K", help="An episode to use; may be repeated.")] = None,
    segmenter: Annotated[bool, Option(help="Let SAM 2 try again where a camera is not found.")] = True,
    agent: Annotated[
        str | None, Option(metavar="A", help="Who names and corrects the objects: claude or files.")
    ] = None,
    budget: BudgetOption = None,
    json: JsonFlag = False,
) -> int:
    """Find a real workcell's cameras, table and objects from a recording of its robot."""
    result = api.calibrate(
        recording,
        rig=rig,
        out=out,
        source=source,
        episodes=episode or (),
        segmenter=segmenter,
        agent=agent,
        budget=budget,
        progress=output.tell,
    )
    if json:
        output.say_json(result.model_dump(mode="json", exclude={"scene"}) | {"scene": out})
    else:
        for name, camera in result.cameras.items():
            residual = "" if camera.residual is None else f", {camera.residual:.1f} px off"
            output.say(f"{name}: {camera.verdict}{residual}{'' if camera.iou is None else f', IoU {camera.iou:.3f}'}")
        output.say(*result.messages, f"Scene:  {out.absolute()}", f"Report: {result.report.absolute()}")
    return output.DONE if result.good else output.FELL_SHORT
