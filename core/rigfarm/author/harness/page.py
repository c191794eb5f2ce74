"""`report.html`: the ledger and every round, on one offline page."""

import os
from pathlib import Path

from rigfarm.author.certify.certificate import Certificate
from rigfarm.author.harness.journal import Journal
from rigfarm.author.harness.ledger import Cost, by_role
from rigfarm.model import write_atomically

REPORT_FILE = "report.html"


def write_page(path: Path, folder: Path, shortfall: str | None, certificate: Certificate | None) -> None:
    """Of the journal in `folder`, as it was last saved."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    state = Journal(folder, "").state
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    page = pages.get_template("page.html.jinja").render(
        state=state,
        shortfall=shortfall,
        certificate=certificate,
        costs={**by_role(state.rounds), "all": Cost.of(state.rounds)},
        pictures=Path(os.path.relpath(folder, path.parent)).as_posix(),
    )
    write_atomically(path, page.encode(errors="replace"))
