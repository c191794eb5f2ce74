"""`rigfarm make`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.api.authoring import ROUNDS, USUAL_AGENT
from rigfarm.cli import author, options, output
from rigfarm.cli.calibrate import MirrorFlag, SegmenterOption
from rigfarm.cli.meter import meter
from rigfarm.cli.output import JsonFlag, RigOption
from rigfarm.cli.run import show

app = typer.Typer()


@app.command()
def make(
    recording: Annotated[
        Path, Argument(metavar="RECORDING", help="A dataset, an episode, a recording.yaml or a person's video.")
    ],
    request: author.RequestArgument,
    rig: RigOption,
    out: Annotated[Path, Option(metavar="FARM", help="A new folder, or one to resume or extend.")],
    n: Annotated[
        int | None, Option("-n", metavar="N", help='By default as the request says, "100 episodes of ...", or else 10.')
    ] = None,
    source: Annotated[str | None, Option(metavar="NAME", help="The reader; by default the one that fits.")] = None,
    episode: Annotated[list[int] | None, Option(metavar="K", help="An episode to use; may be repeated.")] = None,
    mirror: MirrorFlag = False,
    segmenter: SegmenterOption = True,
    agent: author.WriterOption = USUAL_AGENT,
    budget: author.BudgetOption = None,
    rounds: author.RoundsOption = ROUNDS,
    sim: author.SimOption = None,
    renderer: author.RendererOption = None,
    look: author.LookOption = None,
    settings: options.SetOption = None,
    size: options.SizeOption = None,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same episodes.")] = 0,
    workers: options.WorkersOption = None,
    ray: options.RayOption = None,
    instruction: options.InstructionOption = None,
    redraws: options.RedrawsOption = None,
    no_sandbox: options.NoSandboxFlag = False,
    json: JsonFlag = False,
) -> int:
    """Calibrate, author and run: from a recording and a sentence to a dataset."""
    with meter() as progress:
        result = api.make(
            recording,
            request,
            rig=rig,
            out=out,
            n=n,
            source=source,
            episodes=episode or (),
            mirror=mirror,
            segmenter=segmenter,
            agent=agent,
            budget=budget,
            rounds=rounds,
            sim=sim,
            renderer=renderer,
            look=look,
            settings=options.parse_pairs("--set", "KEY=VALUE", settings),
            size=options.parse_size(size),
            seed=seed,
            workers=workers,
            ray=ray,
            instruction=instruction,
            redraws=redraws,
            sandbox=not no_sandbox,
            say=output.tell,
            progress=progress,
        )
    return show(result, json)
