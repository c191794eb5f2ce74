"""Which confinement this machine allows."""

import os
from functools import cache

from rigfarm.errors import InputError, suggest
from rigfarm.expert.guest.terms import Method
from rigfarm.simulate.sandbox.guest import Guest
from rigfarm.simulate.sandbox.wardens import Unavailable

DESCRIPTIONS: dict[Method, str] = {
    "landlock": "Landlock and seccomp",
    "bubblewrap": "bubblewrap and seccomp",
    "seccomp": "seccomp alone, so there is no scratch folder",
}
"""In the order in which they are tried."""


def require_sandbox() -> Method:
    """The first method whose confinement proves to hold. Raises `InputError` if none does."""
    wanted = os.environ.get("RIGFARM_SANDBOX")
    if wanted and wanted not in DESCRIPTIONS:
        raise InputError(f'RIGFARM_SANDBOX: no method "{wanted}". {suggest(wanted, DESCRIPTIONS)}')
    return _first_of(tuple(method for method in DESCRIPTIONS if method == (wanted or method)))


@cache
def _first_of(methods: tuple[Method, ...]) -> Method:
    reasons = []
    for method in methods:
        try:
            Guest(method).close()
        except (Unavailable, OSError) as error:
            reasons.append(f"{method}: {error}")
        else:
            return method
    raise InputError(
        f"A task's own code runs in a sandbox, and this machine allows none ({'; '.join(reasons)}). "
        "Use a Linux with seccomp or, if you trust the code with your files and network, give --no-sandbox."
    )
