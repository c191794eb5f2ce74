"""`rigfarm list` and `rigfarm doctor`."""

import typer

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.output import JsonFlag

app = typer.Typer()


@app.command("list")
def list_installed(json: JsonFlag = False) -> None:
    """Name the robots, rigs, tasks and plugins that are installed."""
    listing = api.list_installed()
    if json:
        output.say_json(listing)
    else:
        output.say(*(f"{kind:<12}{', '.join(names) or '(none)'}" for kind, names in vars(listing).items()))


@app.command()
def doctor(json: JsonFlag = False) -> int:
    """Try what Rigfarm needs, and give the command for what is missing."""
    diagnosis = api.doctor()
    if json:
        output.say_json(diagnosis)
    else:
        width = max(len(check.name) for check in diagnosis.checks)
        for check in diagnosis.checks:
            verdict = "ok" if check.passed else "BROKEN" if check.required else "absent"
            output.say(f"{verdict:<8}{check.name:<{width}}  {check.detail}")
    return output.DONE if diagnosis.passed else output.FELL_SHORT
