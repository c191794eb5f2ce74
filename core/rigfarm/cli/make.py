"""`rigfarm make`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rigfarm import api
from rigfarm.api.authoring import ROUNDS, USUAL_AGENT
from rigfarm.cli import options, output
from rigfarm.cli.meter import meter
from rigfarm.cli.output import JsonFlag
from rigfarm.cli.run import show

app = typer.Typer()


@app.command()
def make(
    recording: options.RecordingArgument,
    request: options.RequestArgument,
    rig: options.RigOption,
    out: Annotated[Path, Option(metavar="FARM", help="A new folder, or one to resume or extend.")],
    n: Annotated[
        int | None, Option("-n", metavar="N", help='By default as the request says, "100 episodes of ...", or else 10.')
    ] = None,
    source: options.SourceOption = None,
    episode: options.EpisodesOption = None,
    mirror: options.MirrorFlag = False,
    segmenter: options.SegmenterOption = True,
    agent: options.WriterOption = USUAL_AGENT,
    budget: options.BudgetOption = None,
    rounds: options.RoundsOption = ROUNDS,
    sim: options.SimOption = None,
    renderer: options.AuthorRendererOption = None,
    look: options.AuthorLookOption = None,
    settings: options.SetOption = None,
    size: options.SizeOption = None,
    seed: options.SeedOption = 0,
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
