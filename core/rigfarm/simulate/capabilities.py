"""Whether a simulator can do what an episode needs."""

from rigfarm.errors import InputError
from rigfarm.model import EpisodeModel
from rigfarm.protocols import Simulator


def require(simulator: Simulator, model: EpisodeModel) -> None:
    """Raise `InputError` if the episode needs something that the simulator does not declare."""
    if missing := model.needs - simulator.capabilities:
        raise InputError(
            f'The simulator "{simulator.name}" cannot do {", ".join(sorted(missing))}, which this task needs on the '
            f'rig "{model.rig.name}". It can do: {", ".join(sorted(simulator.capabilities)) or "nothing"}. '
            "Give another --sim; `rigfarm list` names them."
        )
