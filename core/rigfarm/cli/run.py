"""`rigfarm run`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import options, output
from rigfarm.cli.meter import meter
from rigfarm.cli.output import JsonFlag, count

BINDING = "TASK_OBJECT=SCENE_OBJECT"

app = typer.Typer()


@app.command()
def run(
    task: Annotated[str, Argument(metavar="TASK", help="A name from `rigfarm list`, or a task's folder.")],
    rig: options.RigOption,
    out: Annotated[Path, Option(metavar="FARM", help="A new folder, or a farm to resume or extend.")],
    n: Annotated[int, Option("-n", metavar="N", help="How many admitted episodes the farm should hold.")] = 10,
    scene: options.SceneOption = None,
    look: Annotated[
        str | None,
        Option(
            "--look", metavar="LOOK", help="plain, random, real, real+random or words. With a scene real, else random."
        ),
    ] = None,
    sim: options.SimOption = None,
    renderer: Annotated[str | None, Option(metavar="NAME", help="The renderer, or none; by default the rig's.")] = None,
    settings: options.SetOption = None,
    bind: Annotated[
        list[str] | None,
        Option(metavar=BINDING, help="Give a task's object the shape and place of a scene's. May be repeated."),
    ] = None,
    size: options.SizeOption = None,
    seed: options.SeedOption = 0,
    workers: options.WorkersOption = None,
    ray: options.RayOption = None,
    instruction: options.InstructionOption = None,
    agent: options.AgentOption = None,
    redraws: options.RedrawsOption = None,
    no_sandbox: options.NoSandboxFlag = False,
    json: JsonFlag = False,
) -> int:
    """Make verified episodes of a task, as a LeRobot dataset with a report."""
    with meter() as progress:
        result = api.run(
            task,
            rig=rig,
            out=out,
            n=n,
            sim=sim,
            renderer=renderer,
            look=look,
            settings=options.parse_pairs("--set", "KEY=VALUE", settings),
            scene=scene,
            bindings=options.parse_pairs("--bind", BINDING, bind),
            size=options.parse_size(size),
            seed=seed,
            workers=workers,
            ray=ray,
            instruction=instruction,
            agent=agent,
            redraws=redraws,
            sandbox=not no_sandbox,
            progress=progress,
        )
    return show(result, json)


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
