"""`rigfarm meshes`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.output import JsonFlag

app = typer.Typer(help="Draw built-in robots in their makers' meshes.")


@app.command()
def fetch(
    robot: Annotated[str, Argument(metavar="ROBOT", help="A robot from `rigfarm list`.")],
    folder: Annotated[
        Path | None, Option("--from", metavar="DIR", help="A local copy of the maker's files, and not the network.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Install the maker's meshes in the cache. They change pictures, and never physics."""
    installed = api.fetch_meshes(robot, folder=folder)
    if json:
        output.say_json({"robot": robot, "folder": installed})
    else:
        output.say(f"New farms draw {robot} in the maker's meshes: {installed}")
