"""Trying a render contract on two episodes, which takes a farm."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.api.farming import render, run
from rigfarm.errors import InputError, RigfarmError

if TYPE_CHECKING:
    from rigfarm.author.harness.journal import Shown
    from rigfarm.author.roles.render import Rehearsal
    from rigfarm.model import EpisodeModel, Rig, Scene

EPISODES, MOST_CAMERAS = 2, 2


@dataclass(frozen=True)
class Cell:
    """The options of the run that a task is written for."""

    rig: Where
    scene: Where | None
    sim: str | None
    sandbox: bool
    renderer: str | None
    look: str | None
    settings: Mapping[str, str]
    size: tuple[int, int] | None

    def chunked(self, rig: "Rig") -> bool:
        """Whether its renderer is a video model's, with a contract."""
        from rigfarm.farm.order import renderer_named
        from rigfarm.protocols import Chunked, Configurable

        registry = installed()
        name = renderer_named(registry, rig.defaults.renderer if self.renderer is None else self.renderer)
        renderer = registry.renderers[name] if name else None
        if self.settings and not isinstance(renderer, Configurable):
            raise InputError(f'--set: the renderer "{name or "none"}" has no settings.')
        return isinstance(renderer, Chunked) and isinstance(renderer, Configurable)


def studio_for(cell: Cell, empty: "EpisodeModel", scene: "Scene | None") -> "Studio | None":
    """None unless the renderer has a contract to write. Raises `InputError` for options that no farm could use."""
    from rigfarm.farm.order import check_numbers
    from rigfarm.optics import check_look, parse_look
    from rigfarm.protocols import Commission, Configurable

    check_numbers(cell.size, 0)
    look, chunked, name = parse_look(cell.look, scene), cell.chunked(empty.rig), cell.renderer
    check_look(look, name or empty.rig.defaults.renderer, any_text=chunked or name == "none")
    if not chunked or "contract" in cell.settings:
        return None
    renderer = installed().renderers[name or empty.rig.defaults.renderer]
    assert isinstance(renderer, Configurable)
    # A machine that lacks the model says so now, and not after the task has been paid for.
    settings = {key: value for key, value in cell.settings.items() if not key.startswith("text.")}
    renderer.contract(settings, Commission(sample=empty, scene=scene, look=look))
    return Studio(cell)


@dataclass(frozen=True)
class Studio:
    """Its farms lie beside the draft, so that a resumed authoring renders nothing twice."""

    cell: Cell

    def contract(self, task: Path, settings: Mapping[str, str]) -> Mapping[str, bytes]:
        """The files that a farm would keep."""
        from rigfarm.farm.order import order_job

        cell = self.cell
        job = order_job(
            installed(),
            task=task,
            rig=name_or_path(cell.rig),
            scene=Path(cell.scene) if cell.scene else None,
            simulator=cell.sim,
            renderer=cell.renderer,
            look=cell.look,
            size=cell.size,
            seed=0,
            instruction=None,
            settings={**settings, **cell.settings},
        )
        return {name: file.content.tobytes() for name, file in job.contract.items()}

    def rehearse(self, task: Path, settings: Mapping[str, str]) -> "Rehearsal":
        """Two rollouts are executed, and those two are rendered, whatever the checks then say of them."""
        from rigfarm.author.roles.render import Rehearsal
        from rigfarm.farm.order import read_scene
        from rigfarm.farm.store import Farm
        from rigfarm.simulate import load_task

        cell, rig = self.cell, installed().rig(name_or_path(self.cell.rig))
        scene = cell.scene and read_scene(Path(cell.scene)).digest()
        physics = task.parent / f"physics-{_hash(load_task(task).digest(), rig.digest(), scene, cell.sim)}"
        farm = task.parent / f"render-{_hash(physics.name, sorted(self.contract(task, settings).items()), cell)}"
        executed = run(
            task,
            rig=cell.rig,
            out=physics,
            renderer="none",
            sim=cell.sim,
            sandbox=cell.sandbox,
            scene=cell.scene,
            n=EPISODES,
        )
        if executed.shortfall:
            raise RigfarmError(executed.shortfall)
        rendered = render(
            physics,
            out=farm,
            renderer=cell.renderer or rig.defaults.renderer,
            look=cell.look,
            settings={**settings, **cell.settings},
            size=cell.size,
            agent="none",
        )
        said: list[str | Shown] = [f"{rendered.admitted} of {EPISODES} episodes passed the checks."]
        for attempt in Farm(farm).ledger:
            if attempt.filmed:
                said += [
                    f"Attempt {attempt.index}: {f'{attempt.cause}: {attempt.detail}' if attempt.cause else 'passed'}"
                ]
                said += _pairs(Farm(farm).folder_of(attempt))
        return Rehearsal(rendered.admitted == EPISODES, tuple(said))


def _pairs(episode: Path) -> "list[Shown]":
    from rigfarm.model import Rollout
    from rigfarm.verify.review.sheets import Sheets

    rollout, videos = Rollout.load(episode), {path.stem: path for path in sorted(episode.glob("*.mp4"))[:MOST_CAMERAS]}
    sheets, frames = Sheets(rollout, rollout.model.rig.cameras, videos), (0, rollout.steps * 2 // 3)
    return [part for name in videos for part in sheets.closer(name, frames)]


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
