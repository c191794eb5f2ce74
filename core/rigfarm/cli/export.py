"""`rigfarm export`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.output import JsonFlag, count

app = typer.Typer()


@app.command()
def export(
    farm: Annotated[Path, Argument(metavar="FARM", help="The --out of a `rigfarm run`.")],
    format: Annotated[str, Option("--format", metavar="FORMAT", help="lerobot-v3, lerobot-v2.1, npz or mjcf.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    episode: Annotated[int | None, Option(metavar="K", help="Only this one. mjcf holds one, by default 0.")] = None,
    depth: Annotated[bool, Option("--depth", help="With npz: 16-bit depth from every camera.")] = False,
    recording: Annotated[
        Path | None, Option("--with", metavar="RECORDING", help="Put its real episodes in the same dataset.")
    ] = None,
    json: JsonFlag = False,
) -> int:
    """Write a farm's episodes in another format."""
    result = api.export(farm, format=format, out=out, episode=episode, depth=depth, recording=recording)
    if result.shortfall:
        output.tell(result.shortfall)
    if json:
        output.say_json(result)
    else:
        what = f"episode {result.episodes[0]}" if len(result.episodes) == 1 else count(len(result.episodes), "episode")
        what += " after those of the recording" if recording else ""
        output.say(f"Wrote {what} as {result.format}: {result.out.absolute()}")
    return output.FELL_SHORT if result.shortfall else output.DONE
