"""`rigfarm run`."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.meter import meter
from rigfarm.cli.output import JsonFlag, RigOption, count

app = typer.Typer()


@app.command()
def run(
    task: Annotated[str, Argument(metavar="TASK", help="A name from `rigfarm list`, or a task's folder.")],
    rig: RigOption,
    out: Annotated[Path, Option(metavar="FARM", help="A new folder, or a farm to resume or extend.")],
    n: Annotated[int, Option("-n", metavar="N", help="How many admitted episodes the farm should hold.")] = 10,
    scene: Annotated[Path | None, Option("--scene", metavar="SCENE", help="What `rigfarm calibrate` wrote.")] = None,
    look: Annotated[
        str | None,
        Option("--look", metavar="LOOK", help="plain, random, real or real+random. With a scene real, else random."),
    ] = None,
    sim: Annotated[str | None, Option(metavar="NAME", help="The simulator; by default the rig's.")] = None,
    renderer: Annotated[str | None, Option(metavar="NAME", help="The renderer, or none; by default the rig's.")] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="Resize every camera, such as 320x240.")] = None,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same episodes.")] = 0,
    workers: Annotated[int | None, Option(metavar="K", help="Processes; by default one a core.")] = None,
    instruction: Annotated[str | None, Option(metavar="TEXT", help="In place of the task's own sentence.")] = None,
    json: JsonFlag = False,
) -> int:
    """Make verified episodes of a task, as a LeRobot dataset with a report."""
    try:
        with meter() as progress:
            result = api.run(
                task,
                rig=rig,
                out=out,
                n=n,
                sim=sim,
                renderer=renderer,
                look=look,
                scene=scene,
                size=None if size is None else parse_size(size),
                seed=seed,
                workers=workers,
                instruction=instruction,
                progress=progress,
            )
    except KeyboardInterrupt:
        output.tell("Interrupted. Finished episodes are kept, and the same command resumes.")
        raise
    return show(result, json)


def parse_size(text: str) -> tuple[int, int]:
    """Read `640x480`."""
    if not (match := re.fullmatch(r"\s*([0-9]{1,9})\s*[xX\u00d7]\s*([0-9]{1,9})\s*", text)):
        raise api.InputError(f'--size: "{text}" is not a width and a height, such as 640x480.')
    return int(match[1]), int(match[2])


def show(result: api.RunResult, json: bool) -> int:
    """Print what a farm holds, ending with its report, and return the exit status."""
    if result.shortfall:
        output.tell(result.shortfall)
    if json:
        output.say_json(result)
    else:
        output.say(
            f"{count(result.admitted, 'episode')} from {count(result.attempts, 'attempt')}: "
            f"{count(result.frames, 'frame')}, {count(len(result.cameras), 'camera')}, in {result.seconds:.1f} s."
        )
        if result.causes:
            output.say(f"Rejects: {', '.join(f'{number} {cause}' for cause, number in result.causes.items())}")
        if result.dataset:
            output.say(f"Dataset: {result.dataset.absolute()}")
        output.say(f"Report:  {result.report.absolute()}")
    return output.FELL_SHORT if result.shortfall else output.DONE
