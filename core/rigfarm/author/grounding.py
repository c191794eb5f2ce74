"""The grounder or the viewer alone, for `calibrate --agent`."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from rigfarm.author.harness.journal import State, opened
from rigfarm.author.harness.ledger import Cost
from rigfarm.author.harness.loop import Harness
from rigfarm.author.harness.page import REPORT_FILE, write_page
from rigfarm.author.harness.role import Role
from rigfarm.author.harness.terms import Terms
from rigfarm.author.roles.grounder import Grounder
from rigfarm.author.roles.real_objects import filmed_by
from rigfarm.author.roles.viewer import Viewer
from rigfarm.errors import RigfarmError
from rigfarm.ground.destination import AGENT_FOLDER
from rigfarm.ground.human.furnishing import head_name
from rigfarm.ground.human.pictures import references
from rigfarm.ground.human.watching import Demonstration
from rigfarm.model import Rig, Scene
from rigfarm.model.semantics import Semantics

log = logging.getLogger(__name__)


def grounded(rig: Rig, scene: Scene, folder: Path, terms: Terms) -> Scene:
    """Have the objects of the scene in `folder` corrected. The same scene is paid for only once."""
    if not filmed_by(scene):
        log.warning("--agent: the scene has no frames of the recording to show, so its objects stay as they are.")
        return scene
    corrected: list[Scene] = []
    _hold(lambda state: Grounder(state, "done", rig, scene, folder, corrected.append), folder, scene.digest(), terms)
    return corrected[-1]


def viewed(rig: Rig, seen: Demonstration, folder: Path, terms: Terms) -> Demonstration:
    """Have a demonstration's objects and subgoals corrected. `folder` is its scene's, and gets only the journal."""
    shown, corrected = seen.scene.but(references=tuple(references(seen, head_name(rig)))), []

    def adopt(scene: Scene, semantics: Semantics, renamed: Mapping[str, str]) -> None:
        things = {renamed.get(name, name): thing for name, thing in seen.things.items()}
        corrected.append(replace(seen, scene=scene.but(references=()), semantics=semantics, things=things))

    _hold(lambda state: Viewer(state, rig, shown, seen.semantics, adopt), folder, shown.digest(), terms)
    return corrected[-1]


def _hold(role_in: Callable[[State], Role], folder: Path, digest: str, terms: Terms) -> None:
    with opened(folder / AGENT_FOLDER / f"grounding-{digest[:12]}", "") as journal:
        role, state = role_in(journal.state), journal.state
        state.stage, shortfall = role.name, "It was interrupted."
        try:
            Harness(journal, terms).hold(role)
            shortfall = ""
        except RigfarmError as error:
            shortfall = str(error)
            raise type(error)(f"The scene is in {folder}, with its objects as they were found. {error}") from error
        finally:
            write_page(journal.folder / REPORT_FILE, journal.folder, shortfall, None)
        terms.say(f"The {role.title} took {Cost.of(state.rounds)}. See {journal.folder / REPORT_FILE}")
