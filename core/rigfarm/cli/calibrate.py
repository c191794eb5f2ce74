"""`rigfarm calibrate`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rigfarm import api
from rigfarm.cli import options, output
from rigfarm.cli.output import JsonFlag

app = typer.Typer()


@app.command()
def calibrate(
    recording: options.RecordingArgument,
    rig: options.RigOption,
    out: Annotated[Path, Option(metavar="SCENE", help="A new folder, or an earlier scene to replace.")],
    source: options.SourceOption = None,
    episode: options.EpisodesOption = None,
    mirror: options.MirrorFlag = False,
    segmenter: options.SegmenterOption = True,
    agent: Annotated[
        str | None, Option(metavar="A", help="Who names and corrects the objects: claude or files.")
    ] = None,
    budget: options.BudgetOption = None,
    json: JsonFlag = False,
) -> int:
    """Find a real workcell's cameras, table and objects from a recording of its robot, or a person's video."""
    result = api.calibrate(
        recording,
        rig=rig,
        out=out,
        source=source,
        episodes=episode or (),
        mirror=mirror,
        segmenter=segmenter,
        agent=agent,
        budget=budget,
        progress=output.tell,
    )
    if json:
        output.say_json(
            result.model_dump(mode="json", exclude={"scene": True, "semantics": {"wrists"}}) | {"scene": out}
        )
    else:
        for name, camera in result.cameras.items():
            residual = "" if camera.residual is None else f", {camera.residual:.1f} px off"
            output.say(f"{name}: {camera.verdict}{residual}{'' if camera.iou is None else f', IoU {camera.iou:.3f}'}")
        for each in result.semantics.subgoals if result.semantics else ():
            goal = f" {each.goal.type} {each.goal.target}" if each.goal.target else ""
            output.say(
                f"{each.window[0]:.1f} to {each.window[1]:.1f} s, {each.hand} hand: {each.action} {each.object}{goal}"
            )
        task = [f"Task:   {result.task.absolute()}"] if result.task else []
        output.say(*result.messages, f"Scene:  {out.absolute()}", *task, f"Report: {result.report.absolute()}")
    return output.DONE if result.good else output.FELL_SHORT
