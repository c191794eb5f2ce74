"""`rigfarm tools`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import options, output
from rigfarm.cli.output import JsonFlag

app = typer.Typer(help="Your library of object builders and skills.")


@app.command("list")
def list_tools(
    words: Annotated[list[str] | None, Argument(metavar="[WORD]...", help="Also search what is built in.")] = None,
    json: JsonFlag = False,
) -> None:
    """Show your own tools, or search for objects, skills and predicates."""
    _show(api.list_tools(" ".join(words or ())), json)


@app.command()
def add(
    file: Annotated[Path, Argument(metavar="NAME.py", help="A builder or a skill, with its test.")],
    rig: options.RigOption,
    no_sandbox: options.NoSandboxFlag = False,
    json: JsonFlag = False,
) -> None:
    """Check a tool, and keep it if it passes."""
    _show([api.add_tool(file, rig=rig, sandbox=not no_sandbox)], json)


@app.command()
def remove(name: Annotated[str, Argument(metavar="NAME")], json: JsonFlag = False) -> None:
    """Take a tool out of the library. Tasks keep their copies."""
    api.remove_tool(name)
    if json:
        output.say_json({"removed": name})
    else:
        output.say(f"Removed {name}.")


@app.command()
def equip(
    task: Annotated[Path, Argument(metavar="TASK", help="A task's folder.")],
    renew: Annotated[bool, Option("--renew", help="Replace the task's copies with the library's.")] = False,
    no_sandbox: options.NoSandboxFlag = False,
    json: JsonFlag = False,
) -> None:
    """Copy the tools that a task names into its folder, and build its objects."""
    names = api.equip_task(task, renew=renew, sandbox=not no_sandbox)
    if json:
        output.say_json({"tools": names})
    else:
        output.say(f"{task} carries: {', '.join(names) or 'no tools'}")


def _show(tools: Sequence[api.ToolInfo], json: bool) -> None:
    if json:
        output.say_json({"tools": tools})
        return
    for tool in tools:
        origin = "by {agent} on {date}, for {request!r:.200}".format(**tool.origin) if tool.origin else "built in"
        output.say(f"{tool.name}: {tool.kind}, {origin}", f"  {tool.text}")
    if not tools:
        output.tell("No tools were found.")
