"""`rigfarm cost`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.output import JsonFlag
from rigfarm.farm.cost import table

app = typer.Typer()

Usd = float | None


@app.command()
def cost(
    farm: Annotated[Path, Argument(metavar="FARM", help="The --out of a run.")],
    worker_hour: Annotated[Usd, Option(metavar="USD", help="An hour of one worker, which is one core.")] = None,
    render_hour: Annotated[Usd, Option(metavar="USD", help="The same while it renders, such as on a GPU.")] = None,
    input_price: Annotated[Usd, Option(metavar="USD", help="A million tokens in, where a call had no price.")] = None,
    output_price: Annotated[Usd, Option(metavar="USD", help="A million tokens out.")] = None,
    cache_read_price: Annotated[Usd, Option(metavar="USD", help="A million from a cache; by default as input.")] = None,
    one_time: Annotated[Usd, Option(metavar="USD", help="What left no record, such as your own hours.")] = None,
    save: Annotated[bool, Option("--save", help="Keep the prices in the farm, and show them in its report.")] = False,
    json: JsonFlag = False,
) -> None:
    """Price a farm's measured time and tokens, beside the published costs of DataFarm and of teleoperation."""
    report = api.cost(
        farm,
        worker_hour=worker_hour,
        render_hour=render_hour,
        input_price=input_price,
        output_price=output_price,
        cache_read_price=cache_read_price,
        one_time=one_time,
        save=save,
    )
    if json:
        output.say_json(report)
        return
    counts = f"{output.count(report.admitted, 'episode')} from {output.count(report.attempts, 'attempt')}"
    output.say(f"{counts}. An episode's cost includes the rejects.", "", *output.aligned(table.items(report), 1), "")
    output.say(*output.aligned(table.totals(report), 1), "", table.SOURCE, *report.notes)
