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
MirrorFlag = Annotated[bool, Option("--mirror", help="Of a person's video: the left hand does what the right did.")]
SegmenterOption = Annotated[
    bool, Option(help="Use SAM 2: for the things in a person's video, and where a robot's camera is not found.")
]


@app.command()
def calibrate(
    recording: Annotated[
        Path, Argument(metavar="RECORDING", help="A dataset, an episode, a recording.yaml or a person's video.")
    ],
    rig: RigOption,
    out: Annotated[Path, Option(metavar="SCENE", help="A new folder, or an earlier scene to replace.")],
    source: Annotated[str | None, Option(metavar="NAME", help="The reader; by default the one that fits.")] = None,
    episode: Annotated[list[int] | None, Option(metavar="K", help="An episode to use; may be repeated.")] = None,
    mirror: MirrorFlag = False,
    segmenter: SegmenterOption = True,
    agent: Annotated[
        str | None, Option(metavar="A", help="Who names and corrects the objects: claude or files.")
    ] = None,
    budget: BudgetOption = None,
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
