"""`rigfarm compare`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.output import JsonFlag
from rigfarm.farm.comparison import table

app = typer.Typer()


@app.command()
def compare(
    farms: Annotated[list[Path], Argument(metavar="FARM...", help="Farms with pictures. They are only read.")],
    real: Annotated[Path | None, Option(metavar="RECORDING", help="The recording to measure KID against.")] = None,
    source: Annotated[str | None, Option(metavar="NAME", help="Its format; by default told from its files.")] = None,
    episode: Annotated[int | None, Option(metavar="K", help="Its episode; by default the first.")] = None,
    n: Annotated[int, Option("-n", metavar="N", help="How many episodes of each farm to measure.")] = 3,
    out: Annotated[Path, Option(metavar="PAGE", help="Where to write the page.")] = Path("comparison.html"),
    json: JsonFlag = False,
) -> None:
    """Measure farms' pictures against the physics and a real recording, and show the same frames of each."""
    result = api.compare(farms, real=real, source=source, episode=episode, n=n, out=out, progress=output.tell)
    if json:
        output.say_json(result)
        return
    lines = output.aligned([table.HEADINGS, *(table.cells(row) for row in result.farms)], table.NAMES)
    output.say(*lines, "", *table.remarks(result), f"The same frames of each: {result.page.absolute()}")
