"""`rigfarm author`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rigfarm import api
from rigfarm.api.authoring import ROUNDS, USUAL_AGENT
from rigfarm.cli import options, output
from rigfarm.cli.output import JsonFlag

app = typer.Typer()


@app.command()
def author(
    request: options.RequestArgument,
    rig: options.RigOption,
    out: Annotated[Path, Option(metavar="TASK", help="A new folder, or an authoring to resume.")],
    scene: options.SceneOption = None,
    agent: options.WriterOption = USUAL_AGENT,
    budget: options.BudgetOption = None,
    rounds: options.RoundsOption = ROUNDS,
    sim: options.SimOption = None,
    renderer: options.AuthorRendererOption = None,
    look: options.AuthorLookOption = None,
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
