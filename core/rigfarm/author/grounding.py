"""The grounder alone, for `calibrate --agent`."""

import logging
from pathlib import Path

from rigfarm.author.harness.journal import opened
from rigfarm.author.harness.ledger import Cost
from rigfarm.author.harness.loop import Harness
from rigfarm.author.harness.page import REPORT_FILE, write_page
from rigfarm.author.harness.terms import Terms
from rigfarm.author.roles.grounder import Grounder
from rigfarm.author.roles.real_objects import filmed_by
from rigfarm.errors import RigfarmError
from rigfarm.ground.destination import AGENT_FOLDER
from rigfarm.model import Rig, Scene

log = logging.getLogger(__name__)


def grounded(rig: Rig, scene: Scene, folder: Path, terms: Terms) -> Scene:
    """Have the objects of the scene in `folder` corrected. The same scene is paid for only once."""
    if not filmed_by(scene):
        log.warning("--agent: the scene has no frames of the recording to show, so its objects stay as they are.")
        return scene
    corrected: list[Scene] = []
    with opened(folder / AGENT_FOLDER / f"grounding-{scene.digest()[:12]}", "") as journal:
        grounder, state = Grounder(journal.state, "done", rig, scene, folder, corrected.append), journal.state
        state.stage, shortfall = grounder.name, "It was interrupted."
        try:
            Harness(journal, terms).hold(grounder)
            shortfall = ""
        except RigfarmError as error:
            shortfall = str(error)
            raise type(error)(f"The scene is in {folder}, with its objects as they were found. {error}") from error
        finally:
            write_page(journal.folder / REPORT_FILE, journal.folder, shortfall, None)
        terms.say(f"The grounder took {Cost.of(state.rounds)}. See {journal.folder / REPORT_FILE}")
    return corrected[-1]
