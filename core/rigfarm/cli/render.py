"""`rigfarm render`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import options
from rigfarm.cli.meter import meter
from rigfarm.cli.output import JsonFlag
from rigfarm.cli.run import show

app = typer.Typer()


@app.command()
def render(
    farm: Annotated[Path, Argument(metavar="FARM", help="The farm whose rollouts are drawn. It is only read.")],
    out: Annotated[Path, Option(metavar="FARM2", help="A new folder, or a farm of this command to resume.")],
    n: Annotated[int | None, Option("-n", metavar="N", help="How many episodes; by default all.")] = None,
    renderer: Annotated[str | None, Option(metavar="NAME", help="The renderer; by default the farm's.")] = None,
    look: Annotated[str | None, Option("--look", metavar="LOOK", help="As for `run`; by default the farm's.")] = None,
    settings: options.SetOption = None,
    scene: options.SceneOption = None,
    size: options.SizeOption = None,
    seed: Annotated[int | None, Option(metavar="S", help="The seed of the looks; by default the farm's.")] = None,
    workers: options.WorkersOption = None,
    ray: options.RayOption = None,
    instruction: options.InstructionOption = None,
    agent: options.AgentOption = None,
    redraws: options.RedrawsOption = None,
    json: JsonFlag = False,
) -> int:
    """Draw a farm's rollouts again, with another renderer or look and no new physics."""
    with meter() as progress:
        result = api.render(
            farm,
            out=out,
            n=n,
            renderer=renderer,
            look=look,
            settings=options.parse_pairs("--set", "KEY=VALUE", settings),
            scene=scene,
            size=options.parse_size(size),
            seed=seed,
            workers=workers,
            ray=ray,
            instruction=instruction,
            agent=agent,
            redraws=redraws,
            progress=progress,
        )
    return show(result, json)
