"""`rigfarm author`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.api.authoring import ROUNDS, USUAL_AGENT
from rigfarm.cli import options, output
from rigfarm.cli.output import JsonFlag, RigOption

app = typer.Typer()

RequestArgument = Annotated[str, Argument(metavar="REQUEST", help="What the robot should do, in a sentence or a few.")]
WriterOption = Annotated[
    str, Option("--agent", metavar="A", help="Who writes: claude or files, with settings as NAME:KEY=VALUE,...")
]
BudgetOption = Annotated[float | None, Option(metavar="USD", help="The most that the agent may cost, over all runs.")]
RoundsOption = Annotated[int, Option(metavar="K", help="The most calls of the agent, over all runs.")]
SimOption = Annotated[str | None, Option(metavar="NAME", help="The simulator; by default the rig's.")]
RendererOption = Annotated[
    str | None, Option(metavar="NAME", help="By default the rig's. For a video model, its contract is written too.")
]
LookOption = Annotated[str | None, Option("--look", metavar="LOOK", help="As for `rigfarm run`.")]


@app.command()
def author(
    request: RequestArgument,
    rig: RigOption,
    out: Annotated[Path, Option(metavar="TASK", help="A new folder, or an authoring to resume.")],
    scene: options.SceneOption = None,
    agent: WriterOption = USUAL_AGENT,
    budget: BudgetOption = None,
    rounds: RoundsOption = ROUNDS,
    sim: SimOption = None,
    renderer: RendererOption = None,
    look: LookOption = None,
    settings: options.SetOption = None,
    size: options.SizeOption = None,
    no_sandbox: options.NoSandboxFlag = False,
    json: JsonFlag = False,
) -> int:
    """Have an agent write a task from a sentence, and certify it."""
    result = api.author(
        request,
        rig=rig,
        out=out,
        scene=scene,
        agent=agent,
        budget=budget,
        rounds=rounds,
        sim=sim,
        renderer=renderer,
        look=look,
        settings=options.parse_pairs("--set", "KEY=VALUE", settings),
        size=options.parse_size(size),
        sandbox=not no_sandbox,
        progress=output.tell,
    )
    if result.shortfall:
        output.tell(result.shortfall)
    if json:
        output.say_json(result.model_dump(mode="json"))
    else:
        output.say(*(f"{role.capitalize()}: {cost}." for role, cost in {**result.roles, "in all": result.cost}.items()))
        if result.certified:
            last = result.tries[-1]
            words = ["rigfarm", "run", str(out), "--rig", rig, *(("--scene", str(scene)) if scene else ())]
            words += ["--sim", sim] if sim else []
            words += ["--renderer", renderer] if renderer else []
            words += ["--set", f"contract={result.contract}"] if result.contract else []
            output.say(f"Certified, on {last.passed} of {last.layouts} held-out layouts in try {last.number}.")
            output.say(f"Next:   {shlex.join(words)} --out FARM -n 100")
        output.say(f"Report: {result.report.absolute()}")
    return output.FELL_SHORT if result.shortfall else output.DONE
