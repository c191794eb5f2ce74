"""PyBullet as a simulator: a second opinion on MuJoCo, from the same model."""

import importlib
import sys
from importlib import metadata

from rigfarm.errors import InputError
from rigfarm.model import EpisodeModel
from rigfarm.protocols import Need, Simulation
from rigfarm_sims.pybullet.quiet import quiet

_INSTALL = "Run: pip install 'rigfarm[pybullet]'"


class PyBullet:
    """The plugin."""

    name = "pybullet"
    capabilities = frozenset({"rigid_bodies", "coupled_joints", "jointed_objects"})

    def load(self, model: EpisodeModel) -> Simulation:
        """Build an episode."""
        try:
            _import_quietly()
        except ImportError as error:
            raise InputError(f'The simulator "pybullet" cannot be used: {error}. {_INSTALL}') from error
        from rigfarm_sims.pybullet.simulation import BulletSimulation

        return BulletSimulation(model)

    def needs(self) -> list[Need]:
        """Whether the engine loads."""
        try:
            _import_quietly()
        except ImportError as error:
            return [Need("pybullet", met=False, detail=f"{error}. {_INSTALL}")]
        return [Need("pybullet", met=True, detail=metadata.version("pybullet"))]


def _import_quietly() -> None:
    """Importing PyBullet prints its build time, from C, to the standard error."""
    if not sys.modules.get("pybullet"):
        with quiet(2):
            importlib.import_module("pybullet")
