"""Built-in agents."""

from collections.abc import Callable

from rigfarm.hookspecs import hookimpl
from rigfarm.protocols import Agent
from rigfarm_agents.claude import Claude
from rigfarm_agents.files import Files


@hookimpl
def register_agents(register: Callable[[Agent], None]) -> None:
    """Offer the agents."""
    register(Claude())
    register(Files())
