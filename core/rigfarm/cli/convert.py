"""`rigfarm convert`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import options, output
from rigfarm.cli.output import JsonFlag, count

app = typer.Typer()


@app.command()
def convert(
    recording: Annotated[Path, Argument(metavar="RECORDING", help="An Aria recording, or an EgoDex episode.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    mirror: Annotated[bool, Option("--mirror", help="Exchange left and right.")] = False,
    source: options.SourceOption = None,
    episode: Annotated[int | None, Option(metavar="K", help="Which of a folder's; by default the first.")] = None,
    json: JsonFlag = False,
) -> None:
    """Write a person's recording as EgoDex files."""
    result = api.convert(recording, out=out, mirror=mirror, source=source, episode=episode)
    if json:
        output.say_json(result)
    else:
        seen = " and ".join(f"the {side} hand in {frames:,}" for side, frames in result.seen.items())
        output.say(
            f"Wrote {count(result.frames, 'frame')} at {result.fps} a second{', mirrored' * mirror}, with {seen}.",
            f"Poses: {result.hdf5.absolute()}",
            f"Video: {result.mp4.absolute()}",
        )
