"""`rigfarm verify`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import options, output
from rigfarm.cli.output import JsonFlag, count

MOST_LINES = 6
"""For one episode. `--json` gives all."""

app = typer.Typer()


@app.command()
def verify(
    farm: Annotated[Path, Argument(metavar="FARM", help="The --out of a `rigfarm run` or `rigfarm render`.")],
    episode: Annotated[int | None, Option(metavar="K", help="Only this one.")] = None,
    videos: Annotated[
        Path | None, Option(metavar="DIR", help="Check the <camera>.mp4 files there in place of the episode's own.")
    ] = None,
    agent: options.AgentOption = None,
    workers: Annotated[int | None, Option(metavar="K", help="Threads; by default one a core.")] = None,
    json: JsonFlag = False,
) -> int:
    """Check that a farm's videos show what its rollouts say happened, and that its files are whole."""
    result = api.verify(farm, episode=episode, videos=videos, agent=agent, workers=workers)
    if json:
        output.say_json(result)
    else:
        for each in result.episodes:
            if each.details:
                causes = f" ({', '.join(each.causes)})" if each.causes else ""
                lines = [f"  {detail}" for detail in each.details[:MOST_LINES]]
                more = [f"  and {len(each.details) - MOST_LINES} more"] if len(each.details) > MOST_LINES else []
                output.say(f"Episode {each.index}: {each.verdict}{causes}", *lines, *more)
        passed = sum(each.verdict == "pass" for each in result.episodes)
        output.say(f"{passed} of {count(len(result.episodes), 'episode')} passed.")
        if not videos and any({"damaged", "no_file"} & set(each.causes) for each in result.episodes):
            output.say("Run the command that made the farm again, and it replaces what is missing or damaged.")
    return output.DONE if result.passed else output.FELL_SHORT
