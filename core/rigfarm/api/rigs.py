"""Writing and checking rigs, and fetching their meshes."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.errors import InputError, suggest

if TYPE_CHECKING:
    from rigfarm.author.rig_check import RigCheck
    from rigfarm.author.rig_draft import RigDraft


def new_rig(
    model: Where,
    *,
    out: Where,
    gripper: Where | None = None,
    arms: int | None = None,
    like: Where | None = None,
    motor_calibration: Sequence[Where] = (),
) -> "RigDraft":
    """Write a commented rig file for a description or a built-in robot, with another gripper or doubled if asked.

    `like` is a recording whose channels, rate, cameras and start pose it gets. `motor_calibration` are LeRobot's
    files, one for each arm.
    """
    from rigfarm.author import rig_draft

    hand, files = name_or_path(gripper) if gripper else None, [Path(each) for each in motor_calibration]
    recording = Path(like) if like else None
    return rig_draft.new_rig(installed(), name_or_path(model), Path(out), hand, arms, recording, files)


def check_rig(rig: Where, *, sim: str | None = None, picture: Where | None = None) -> "RigCheck":
    """Probe a rig. Its picture is by default `<name>.check.png`: beside a rig file, or here for a built-in rig."""
    from rigfarm.author import rig_check

    registry, name = installed(), name_or_path(rig)
    loaded = registry.rig(name)
    folder = Path() if name in registry.rigs else Path(name).parent
    path = Path(picture) if picture else folder / f"{loaded.name}.check.png"
    simulator, renderer = registry.simulators[sim or loaded.defaults.simulator], registry.renderers["raster"]
    return rig_check.check_rig(loaded, simulator, renderer, path)


def rig_schema() -> dict[str, Any]:
    """The JSON Schema of rig files, for editors."""
    from rigfarm.model.inheritance import rig_schema

    return rig_schema()


def fetch_meshes(robot: str, *, folder: Where | None = None) -> Path:
    """Install a built-in robot's meshes in the cache, from `folder` or else the network. Returns where they are."""
    from rigfarm.protocols import Skinned

    skinned = {name: each for name, each in installed().robots.items() if isinstance(each, Skinned)}
    if robot not in skinned:
        raise InputError(f'no robot "{robot}" with meshes to fetch. {suggest(robot, sorted(skinned))}')
    return skinned[robot].fetch_meshes(None if folder is None else Path(folder))
