"""From a request to a certified task."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.api.rehearsing import Cell, studio_for
from rigfarm.errors import InputError
from rigfarm.farm.folders import AGENT_FOLDER

if TYPE_CHECKING:
    from rigfarm.author.authoring import Authored
    from rigfarm.author.harness.terms import Terms

USUAL_AGENT, ROUNDS = "claude", 30
LONGEST_REQUEST = 2000


def author(
    request: str,
    *,
    rig: Where,
    out: Where,
    scene: Where | None = None,
    agent: str = USUAL_AGENT,
    budget: float | None = None,
    rounds: int = ROUNDS,
    sim: str | None = None,
    renderer: str | None = None,
    look: str | None = None,
    settings: Mapping[str, str] | None = None,
    size: tuple[int, int] | None = None,
    sandbox: bool = True,
    progress: Callable[[str], None] | None = None,
) -> "Authored":
    """Have an agent write the task that a request asks for, and certify it. The same call resumes it.

    `budget` is US dollars and `rounds` is calls of the agent, both over every such call. With a `renderer` that draws
    in chunks, its contract is written too, and is tried under `look`, `settings` and `size`.
    """
    terms = terms_of(agent, Path(out) / AGENT_FOLDER, budget, rounds, progress)
    cell = Cell(rig, scene, sim, sandbox, renderer, look, settings or {}, size)
    return authored(request, terms, cell, Path(out))


def terms_of(
    agent: str, folder: Path, budget: float | None, rounds: int, progress: Callable[[str], None] | None
) -> "Terms":
    """An agent that is ready to be asked, with its limits. This comes before any other work."""
    respondent = installed().agent(agent, folder)
    from rigfarm.author.harness.terms import Terms

    name, say = agent.partition(":")[0], progress or (lambda _: None)
    return Terms(agent=name, respondent=respondent, budget=budget, rounds=rounds, say=say)


def checked_request(request: str) -> str:
    """As it is stored and shown to the agent."""
    from rigfarm.author.harness.journal import without_secrets

    if not 0 < len(request.strip()) <= LONGEST_REQUEST:
        raise InputError(f"REQUEST: expected what the robot should do, in up to {LONGEST_REQUEST} characters.")
    try:
        request.encode()
    except UnicodeEncodeError:
        raise InputError("REQUEST: not UTF-8 text.") from None
    return without_secrets(" ".join(request.split()))


def authored(request: str, terms: "Terms", cell: Cell, out: Path, grounding: bool = False) -> "Authored":
    """Everything that could refuse the job is asked before the agent is. With `grounding`, the scene may be changed."""
    from rigfarm.author import authoring
    from rigfarm.farm.order import read_scene
    from rigfarm.model import EpisodeModel
    from rigfarm.simulate import require, require_sandbox
    from rigfarm.simulate.resolution import in_scene

    request, registry = checked_request(request), installed()
    authoring.check_out(out, request)
    the_rig, the_scene = registry.rig(name_or_path(cell.rig)), read_scene(Path(cell.scene)) if cell.scene else None
    if not any(arm.grip for arm in the_rig.arms):
        raise InputError(f'--rig: "{the_rig.name}" has no gripper, so it can do no task. It can be calibrated.')
    simulator = registry.simulators[the_rig.defaults.simulator if cell.sim is None else cell.sim]
    empty = EpisodeModel(rig=in_scene(the_rig, the_scene) if the_scene else the_rig, objects=(), instruction="")
    require(simulator, empty)
    simulator.load(empty)
    if cell.sandbox:
        require_sandbox()
    order = authoring.Order(
        request=request,
        out=out,
        rig=the_rig,
        simulator=simulator,
        sandbox=cell.sandbox,
        examples=registry.tasks,
        scene=the_scene,
        grounded_in=Path(cell.scene) if grounding and cell.scene else None,
        studio=studio_for(cell, empty, the_scene),
    )
    return authoring.author(order, terms)
