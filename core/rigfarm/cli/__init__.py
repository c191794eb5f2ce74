"""The `rigfarm` command: a module for each group of commands, each a thin call of `rigfarm.api`."""

import gc
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from rigfarm.cli import (
    agent,
    author,
    calibrate,
    compare,
    convert,
    cost,
    export,
    installation,
    make,
    meshes,
    output,
    render,
    rig,
    run,
    tools,
    verify,
)
from rigfarm.errors import InputError, RigfarmError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for group in (make, author, run, render, verify, cost, compare, calibrate, convert, export, installation):
    app.add_typer(group.app)
app.add_typer(rig.app, name="rig")
app.add_typer(agent.app, name="agent")
app.add_typer(meshes.app, name="meshes")
app.add_typer(tools.app, name="tools")


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Verified robot training data from one recording of a workcell.

    Try: rigfarm run stack-cups --rig piper-dual --out my-farm -n 4
    """
    if version:
        from importlib import metadata

        output.say(f"rigfarm {metadata.version('rigfarm')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        output.say(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, by default the process's own. The status is 0 if done, 1 if it fell short, 2 for bad input."""
    words = sys.argv[1:] if arguments is None else list(arguments)
    try:
        with output.notices():
            return typer.main.get_command(app).main(words, prog_name="rigfarm", standalone_mode=False) or output.DONE
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "rigfarm")
        status, message = output.BAD_INPUT, f"{error.format_message()} (See `{command} --help`.)"
    except RigfarmError as error:
        status, message = output.BAD_INPUT if isinstance(error, InputError) else output.FELL_SHORT, str(error)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        status, message = output.FELL_SHORT, f"{where}{error.strerror or error}."
    finally:
        if arguments is None:
            # The process is about to end. Collecting the libraries' objects first would take a noticeable moment.
            gc.freeze()
    output.tell(message)
    if "--json" in words:
        output.say_json({"error": message})
    return status
