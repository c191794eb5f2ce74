"""Built-in sources."""

from collections.abc import Callable

from rigfarm.hookspecs import hookimpl
from rigfarm.protocols import Source
from rigfarm_sources.folder import FolderSource


@hookimpl
def register_sources(register: Callable[[Source], None]) -> None:
    register(FolderSource())
