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
    model: Annotated[str, Argument(metavar="MODEL", help="A URDF, xacro or MJCF file, or a name from `rigfarm list`.")],
    out: Annotated[Path, Option(metavar="RIG.yaml", help="The file to write.")],
    gripper: Annotated[
        str | None, Option(metavar="MODEL", help="A gripper or hand, in place of any of its own.")
    ] = None,
    arms: Annotated[int | None, Option(metavar="2", help="Two of the arm, side by side.")] = None,
    like: Annotated[
        Path | None, Option(metavar="RECORDING", help="Copy its channels, units, rate, cameras and start pose.")
    ] = None,
    motor_calibration: Annotated[
        list[Path] | None, Option(metavar="FILE", help="LeRobot's calibration of a follower arm; once for each arm.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Write a short, commented rig file for a robot."""
    draft = api.new_rig(
        model, out=out, gripper=gripper, arms=arms, like=like, motor_calibration=motor_calibration or ()
    )
    if json:
        output.say_json({"rig": draft.path, "notes": list(draft.notes)})
    else:
        output.say(*draft.notes, f"Rig: {draft.path.absolute()}")


@app.command()
def check(
    rig: Annotated[str, Argument(metavar="RIG", help="A name from `rigfarm list`, or a rig file.")],
    sim: Annotated[str | None, Option(metavar="S", help="The simulator; by default the rig's.")] = None,
    picture: Annotated[Path | None, Option(metavar="FILE.png", help="By default <rig>.check.png.")] = None,
    json: JsonFlag = False,
) -> None:
    """Try a rig's servos, reach, gripper and cameras, and save a picture of it."""
    result = api.check_rig(rig, sim=sim, picture=picture)
    if json:
        output.say_json(result)
    else:
        lines = (f"{'ok  ' if probe.passed else 'FAIL'}  {probe.name:<16}{probe.detail}" for probe in result.probes)
        output.say(*lines, f"Picture: {result.picture.absolute()}")
    if not result.passed:
        raise typer.Exit(output.FELL_SHORT)


@app.command()
def schema() -> None:
    """Print the JSON Schema of rig files, for editors."""
    output.say_json(api.rig_schema())
