"""MuJoCo as a simulator, and as the writer of the `mjcf` format."""

from pathlib import Path

import numpy as np

from rigfarm.model import EpisodeModel, Floats
from rigfarm.protocols import Need, Simulation
from rigfarm_sims.mujoco.elements import to_text
from rigfarm_sims.mujoco.mjcf import physics_xml
from rigfarm_sims.mujoco.scenery import add_scenery


class MuJoCo:
    """The plugin."""

    name = "mujoco"
    capabilities = frozenset({"rigid_bodies", "coupled_joints", "jointed_objects", "cloth", "soft_contact", "magnets"})
    export_format = "mjcf"

    def load(self, model: EpisodeModel) -> Simulation:
        """Build an episode."""
        from rigfarm_sims.mujoco.simulation import MuJoCoSimulation

        return MuJoCoSimulation(model)

    def export(self, model: EpisodeModel, setpoints: Floats, folder: Path) -> None:
        """Write `scene.xml`, which needs no other file, and `ctrl.npy` with a row for each physics step."""
        root = physics_xml(model, setpoints[0])
        add_scenery(root, model)
        (folder / "scene.xml").write_text(to_text(root), encoding="utf-8")
        np.save(folder / "ctrl.npy", setpoints, allow_pickle=False)

    def needs(self) -> list[Need]:
        """Whether the engine loads."""
        try:
            import mujoco
        except (ImportError, OSError) as error:
            return [Need("mujoco", met=False, detail=f"{error}. Run: pip install 'mujoco>=4.2,<5'")]
        return [Need("mujoco", met=True, detail=mujoco.mj_versionString())]
