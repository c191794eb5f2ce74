"""Who reviews a run's episodes."""

from dataclasses import dataclass
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.farm.folders import AGENT_FOLDER
from rigfarm.protocols import Chunked, Respondent
from rigfarm.registry import Registry

NO_AGENT, USUAL_AGENT = "none", "claude"


@dataclass(frozen=True)
class Reviewer:
    """An `--agent`, and where it may keep files. These are this machine's, so they are no part of a job."""

    choice: str
    folder: str

    def connect(self, registry: Registry) -> Respondent:
        """Raises `InputError` for an agent that cannot be asked."""
        return registry.agent(self.choice, Path(self.folder))


def reviewer_for(registry: Registry, agent: str | None, renderer: str | None, farm: Path) -> Reviewer | None:
    """The one that was asked for, or the usual one for a renderer that draws in chunks. It has been checked."""
    by_default = agent is None and renderer is not None and isinstance(registry.renderers[renderer], Chunked)
    if agent == NO_AGENT or (agent is None and not by_default):
        return None
    reviewer = Reviewer(USUAL_AGENT if agent is None else agent, str(farm.absolute() / AGENT_FOLDER))
    try:
        reviewer.connect(registry)
    except InputError as error:
        if not by_default:
            raise
        way_out = f"Give --agent files to answer yourself, or --agent {NO_AGENT} for the machine checks alone."
        raise InputError(f'The episodes of the renderer "{renderer}" are reviewed. {error} {way_out}') from error
    return reviewer
