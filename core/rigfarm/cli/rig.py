"""`rigfarm rig`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.output import JsonFlag

app = typer.Typer(help="Describe your own robot cell.")


@app.command()
def new(
    model: Annotated[str, Argument(metavar="MODEL", help="A URDF or MJCF file, or a robot from `rigfarm list`.")],
    out: Annotated[Path, Option(metavar="RIG.yaml", help="The file to write.")],
    json: JsonFlag = False,
) -> None:
    """Write a short, commented rig file for a robot."""
    draft = api.new_rig(model, out=out)
    if json:
        output.say_json({"rig": draft.path, "notes": list(draft.notes)})
    else:
        output.say(*draft.notes, f"Rig: {draft.path.absolute()}")
