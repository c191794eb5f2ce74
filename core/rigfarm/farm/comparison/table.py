"""A comparison as rows of text, for the terminal and the page alike."""

from rigfarm.farm.comparison.results import Compared, Comparison

HEADINGS = ("Farm", "Renderer", "Look", "Motion", "Structure", "Jumps", "Flow", "KID", "Seconds an image", "Admitted")
NAMES = 3
"""The first columns hold names, and the rest figures."""


def cells(row: Compared) -> list[str]:
    """One under each heading."""
    flow = "-" if row.flow_error is None else f"{row.flow_error:.2f} px, {row.flow_agreement:.0%}"
    return [
        str(row.farm),
        row.renderer,
        " ".join(row.look.split()),
        _figure(row.motion, ".2f"),
        _figure(row.structure, ".2f"),
        _figure(row.jumps, ".1f"),
        flow,
        _figure(row.kid, ".2f"),
        f"{row.seconds_an_image:.3g}",
        f"{row.admitted} of {row.filmed}, {row.share_admitted:.0%}",
    ]


def remarks(comparison: Comparison) -> list[str]:
    """What a reader of the table must also know."""
    found = [f"No KID: {reason}" for reason in dict.fromkeys(row.kid_missing for row in comparison.farms) if reason]
    found += [
        f"{row.farm} has admitted nothing, so its refused pictures were measured."
        for row in comparison.farms
        if not row.admitted
    ]
    if not comparison.same_rollouts:
        found.append("These farms have no rollout in common. `rigfarm render` draws one farm's rollouts again.")
    return found


def _figure(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
