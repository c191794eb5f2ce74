"""What a farm cost."""

from pathlib import Path

from rigfarm.api.arguments import Where
from rigfarm.errors import InputError
from rigfarm.farm.cost.results import CostReport


def cost(
    farm: Where,
    *,
    worker_hour: float | None = None,
    render_hour: float | None = None,
    input_price: float | None = None,
    output_price: float | None = None,
    cache_read_price: float | None = None,
    one_time: float | None = None,
    save: bool = False,
) -> CostReport:
    """Price a farm's measured time and tokens, in US dollars. What lacks a price or a record is None, never zero.

    `worker_hour` is for an hour of one worker, and `render_hour` takes its place while that renders. The three prices
    are for a million tokens of calls that had none when they were made. `one_time` is whatever left no record.
    With `save`, the farm keeps the prices, for its report and for later calls. Otherwise it is only read.
    """
    from rigfarm.farm.cost.billing import cost_of
    from rigfarm.farm.cost.prices import MOST_DOLLARS, PRICES_FILE, Prices
    from rigfarm.farm.origin import job_in
    from rigfarm.farm.report import report_page
    from rigfarm.farm.store import Farm
    from rigfarm.model import write_atomically

    asked = {"worker_hour": worker_hour, "render_hour": render_hour, "one_time": one_time}
    asked |= {"input_price": input_price, "output_price": output_price, "cache_read_price": cache_read_price}
    given = {name: dollars for name, dollars in asked.items() if dollars is not None}
    for name, dollars in given.items():
        if not 0 <= dollars <= MOST_DOLLARS:
            raise InputError(f"--{name.replace('_', '-')}: {dollars} is not from 0 to {MOST_DOLLARS:,} US dollars.")
    opened = Farm.open(Path(farm))
    prices, tally, frames, seconds = Prices.kept_in(opened.root).but(**given), opened.ledger.tally(), 0, 0.0
    for meta in map(opened.meta, range(tally.admitted)):
        frames, seconds = frames + meta.steps, seconds + meta.steps / meta.fps
    if save:
        write_atomically(opened.root / PRICES_FILE, prices.model_dump_json(indent=1))
        write_atomically(opened.report, report_page(opened, job_in(opened), tally, frames))
    return cost_of(opened, prices, seconds)
