"""From a request to a certified task: the roles in turn, and the folder that they fill."""

import hashlib
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rigfarm.author.certify.bench import EXPERT, GOAL, TASK, Bench
from rigfarm.author.certify.certificate import CERTIFICATE_FILE, Certificate, hashes_of, physical, read_certificate
from rigfarm.author.certify.records import Try
from rigfarm.author.harness.journal import JOURNAL_FOLDER, STATE_FILE, Journal, State, opened
from rigfarm.author.harness.ledger import Cost, by_role
from rigfarm.author.harness.loop import Harness
from rigfarm.author.harness.page import REPORT_FILE, write_page
from rigfarm.author.harness.role import MOST_FILE_CHARACTERS, Role, quoted
from rigfarm.author.harness.terms import Terms
from rigfarm.author.roles.contract import ContractWriter
from rigfarm.author.roles.expert import ExpertWriter
from rigfarm.author.roles.grounder import Grounder
from rigfarm.author.roles.real_objects import filmed_by
from rigfarm.author.roles.render import CONTRACT_FOLDER, RenderWriter, Studio
from rigfarm.author.roles.reviewer import Reviewer
from rigfarm.author.toolbox import Toolbox
from rigfarm.errors import InputError, RigfarmError
from rigfarm.expert.script import TOOLS
from rigfarm.ground.destination import AGENT_FOLDER
from rigfarm.model import Data, Rig, Scene, read_text, write_atomically
from rigfarm.protocols import Simulator
from rigfarm.simulate import load_task

DONE = "done"
FILES = (TASK, GOAL, EXPERT)


class Authored(Data):
    """A task's folder after an authoring. All but `seconds` count every run of the command."""

    certified: bool
    shortfall: str | None
    """Why it is not certified, or has no render contract, and the way on."""
    task: Path
    report: Path
    cost: Cost
    roles: Mapping[str, Cost]
    tries: tuple[Try, ...]
    contract: Path | None
    """The render contract, if one was written."""
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Order:
    """What is to be written, and where it must work."""

    request: str
    out: Path
    rig: Rig
    simulator: Simulator
    sandbox: bool
    examples: Mapping[str, Path]
    scene: Scene | None = None
    grounded_in: Path | None = None
    """The scene's folder, if a grounder may correct it."""
    studio: Studio | None = None


def check_out(out: Path, request: str) -> None:
    """Refuse a folder that holds anything but an authoring of this request."""
    if out.exists() and not out.is_dir():
        raise InputError(f"--out: {out} is a file, but a task is a folder.")
    if (out / JOURNAL_FOLDER / STATE_FILE).exists():
        if (earlier := Journal(out / JOURNAL_FOLDER, request).state.request) != request:
            raise InputError(f"--out: {out} is for the request {quoted(earlier)}. Repeat that, or give another folder.")
    elif names := sorted({each.name for each in out.glob("[!.]*")} - {JOURNAL_FOLDER, AGENT_FOLDER}):
        raise InputError(f"--out: {out} holds other files ({', '.join(names[:3])}). Give a new or an empty folder.")


def author(order: Order, terms: Terms) -> Authored:
    """Begin or resume. The task's files appear only with their certificate."""
    began, out = time.monotonic(), order.out
    check_out(out, order.request)
    with opened(out / JOURNAL_FOLDER, order.request) as journal:
        state, draft = journal.state, journal.folder / "draft" / "task"
        bench = Bench(order.rig, order.scene, order.simulator, Toolbox(sandbox=order.sandbox), order.sandbox, draft)
        roles = _roles(order, state, bench, terms.agent)
        _take_stock(order, journal, bench, list(roles))
        shortfall: str | None = "It was interrupted. The same command goes on from here."
        try:
            _publish(order, journal, bench)
            while state.stage != DONE and not state.stopped:
                Harness(journal, terms).hold(roles[state.stage])
                _publish(order, journal, bench)
            shortfall = state.stopped
        except RigfarmError as error:
            shortfall = str(error)
            if isinstance(error, InputError):
                raise
        finally:
            write_page(out / REPORT_FILE, journal.folder, shortfall, read_certificate(out) if state.published else None)
    return Authored(
        certified=state.published,
        shortfall=shortfall,
        task=out,
        report=out / REPORT_FILE,
        cost=Cost.of(state.rounds),
        roles=by_role(state.rounds),
        tries=tuple(state.tries),
        contract=out / CONTRACT_FOLDER if order.studio and not shortfall else None,
        seconds=round(time.monotonic() - began, 3),
    )


def _roles(order: Order, state: State, bench: Bench, agent: str) -> dict[str, Role]:
    def adopt(scene: Scene) -> None:
        bench.adopt(scene)
        state.setting = _setting(bench)

    roles: list[Role] = []
    if order.scene and order.grounded_in and filmed_by(order.scene):
        roles.append(Grounder(state, "contract", order.rig, order.scene, order.grounded_in, adopt))
    roles += [
        ContractWriter(state, "expert", bench, order.examples, agent, reopens="grounder" if roles else None),
        ExpertWriter(state, "reviewer", bench, order.examples, agent, reopens="contract"),
        Reviewer(state, "render" if order.studio else DONE, bench),
        *([RenderWriter(state, DONE, bench, order.studio, order.out)] if order.studio else []),
    ]
    return {role.name: role for role in roles}


def _setting(bench: Bench) -> str:
    parts = (physical(bench.rig), bench.scene.digest() if bench.scene else "", bench.simulator.name)
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def _take_stock(order: Order, journal: Journal, bench: Bench, stages: Sequence[str]) -> None:
    """Go back as far as what has changed since the last run calls for. Work that still passes costs no call."""
    state, setting = journal.state, _setting(bench)
    edited = state.published and not _is_published(order, bench)
    if edited:
        load_task(order.out)
        state.files |= {name: read_text(order.out / name, 4 * MOST_FILE_CHARACTERS) for name in FILES}
        shutil.copytree(order.out, bench.folder, dirs_exist_ok=True, ignore=_not_the_task)
    if not state.stage:
        state.stage = stages[0]
    elif edited or setting != state.setting or state.stage not in (*stages, "render", DONE):
        state.stage = state.stage if state.stage == stages[0] else "contract"
        if state.published:
            state.certified_after = len(state.rounds), len(state.tries), len(state.repairs)
        state.stopped, state.published, state.rehearsed = None, False, []
    elif state.stage in ("render", DONE):
        wanted = order.studio and not (state.sitting("render").accepted and (order.out / CONTRACT_FOLDER).is_dir())
        state.stopped = state.stopped if wanted else None
        state.stage = "render" if wanted else DONE
    state.setting = setting
    journal.save()


def _not_the_task(_: str, names: list[str]) -> list[str]:
    return [name for name in names if name in (JOURNAL_FOLDER, AGENT_FOLDER, CONTRACT_FOLDER, REPORT_FILE)]


def _is_published(order: Order, bench: Bench) -> bool:
    """Whether the folder holds a task whose certificate covers this use of it."""
    certificate = read_certificate(order.out)
    try:
        task = load_task(order.out) if certificate else None
    except InputError:
        return False
    return bool(
        task and certificate and certificate.hashes == hashes_of(task, bench.rig, bench.scene, bench.simulator.name)
    )


def _publish(order: Order, journal: Journal, bench: Bench) -> None:
    """Once the reviewer has passed it, and whatever then comes of its render contract."""
    state, out = journal.state, order.out
    if state.published or state.stage not in ("render", DONE):
        return
    task = bench.load(state.files)
    assert state.frozen
    if state.tries[-1].of != bench.digest(task):
        state.stage = "contract"
        return
    certificate = Certificate(
        request=state.request,
        hashes=hashes_of(task, bench.rig, bench.scene, bench.simulator.name),
        near_misses=(*state.frozen.near_misses, *state.near_misses),
        probes=bench.qualify(task).probes,
        tries=tuple(state.tries),
        repairs=tuple(state.repairs),
        review=state.review,
        models=tuple(dict.fromkeys(each.model for each in state.rounds if each.model)),
        sandboxed=order.sandbox,
    )
    if (bench.folder / TOOLS).is_dir():
        shutil.copytree(bench.folder / TOOLS, out / TOOLS, dirs_exist_ok=True)
    for name in FILES:
        if (out / name).exists() and (before := (out / name).read_bytes()) != state.files[name].encode():
            write_atomically(journal.folder / "replaced" / f"{hashlib.sha256(before).hexdigest()[:8]}-{name}", before)
        write_atomically(out / name, state.files[name])
    write_atomically(out / CERTIFICATE_FILE, certificate.model_dump_json(indent=1))
    state.published = True
    journal.save()
