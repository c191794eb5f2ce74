"""The cost report as cells, for the terminal and the page."""

import math
from dataclasses import fields

from rigfarm.farm.cost.results import CostItem, CostReport, Costs

UNKNOWN = "unknown"
SOURCE = "DataFarm's and teleoperation's figures are from its paper. Its frames come from a video model on rented GPUs."

Rows = list[tuple[str, ...]]


def totals(report: CostReport) -> Rows:
    """Headings, this farm, and the published figures."""
    headings = ("", "One-time", "Each episode", "Average at 100", "Average at 1,000", "An hour of data")
    rows = {"This farm": report, **report.published}.items()
    return [headings, *((name, *(money(getattr(it, field.name)) for field in fields(Costs))) for name, it in rows)]


def items(report: CostReport) -> Rows:
    """Headings, and what the first two of this farm's figures are made of."""
    return [
        ("", "Worker time", "Tokens in", "Tokens out", "Cost"),
        *(_cells(item, "once") for item in report.once),
        *(_cells(item, "each episode") for item in report.each),
    ]


def money(dollars: float | None) -> str:
    """To the cent, and to two digits under ten cents: only nothing shows as zero."""
    if dollars is None:
        return UNKNOWN
    if not dollars or dollars >= 100:
        return f"${dollars:,.0f}"
    return f"${dollars:.{max(2, 1 - math.floor(math.log10(dollars)))}f}"


def _cells(item: CostItem, when: str) -> tuple[str, ...]:
    def shown(amount: float | None, form: str) -> str:
        return UNKNOWN if amount is None else form.format(amount) if amount else "-"

    tokens = (shown(count, "{:,.0f}") for count in (item.input_tokens, item.output_tokens))
    return f"{when}: {item.name}", shown(item.seconds, "{:,.2f} s"), *tokens, money(item.dollars)
