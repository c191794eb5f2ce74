"""Drawing up a contract, and refusing before any other work what could not be rendered under it."""

import logging
from collections.abc import Mapping
from pathlib import Path

from rigfarm.errors import InputError, suggest
from rigfarm.model import EpisodeModel
from rigfarm.protocols import Commission
from rigfarm_renderers.video.canvas import canvases_for
from rigfarm_renderers.video.contract import FILE, MOST_MOMENTS, Moment, Terms, encoded, read_folder, read_picture
from rigfarm_renderers.video.diffusion import prepared
from rigfarm_renderers.video.generators import located, own_generator
from rigfarm_renderers.video.portrait import portrait
from rigfarm_renderers.video.references import shows_the_task
from rigfarm_renderers.video.settings import Settings

log = logging.getLogger(__name__)


def draft(given: Mapping[str, str], commission: Commission) -> dict[str, bytes]:
    """A contract's files: a new one's, or those that `contract` names, with the other settings laid over them."""
    rest, model = dict(given), commission.sample
    reused, robot = rest.pop("contract", None), rest.pop("robot", None)
    terms, files = (Terms(), {}) if reused is None else read_folder(Path(reused).expanduser())
    if terms.settings.generator and "generator" not in rest:
        # A contract is passed round as data, so it must not be able to have code run.
        problem = f"{reused} was drawn by the generator {terms.settings.generator}, which is code"
        raise InputError(f"--set: contract: {problem}. If you trust it, name it yourself with --set generator=...")
    terms = terms.changed(rest)
    if robot is not None:
        name = f"robot{Path(robot).suffix.lower()}"
        terms, files = terms.but(robot=name), files | {name: read_picture(Path(robot).expanduser())}
    _check_names(terms, model, "--set" if reused is None else f"--set contract={reused}")
    canvases_for(model.rig.cameras, terms.settings)
    terms = terms.but(settings=_ready(terms.settings))
    if reused is None:
        moments, photographs = _moments(commission)
        terms, files = terms.but(moments=moments), files | photographs
        if robot is None and (pixels := portrait(model, commission.scene)) is not None:
            terms, files = terms.but(robot="robot.png"), files | {"robot.png": encoded(pixels)}
    return {FILE: terms.to_bytes()} | {name: files[name] for name in terms.pictures}


def _ready(settings: Settings) -> Settings:
    if settings.generator is None:
        return prepared(settings)
    generator = located(settings.generator)
    own_generator(generator)
    return settings.but(generator=generator)


def _check_names(terms: Terms, model: EpisodeModel, origin: str) -> None:
    objects, cameras = [item.name for item in model.objects], model.rig.cameras
    for name in terms.text.objects:
        if name not in objects:
            raise InputError(f'{origin}: text.objects: the task has no object "{name}". {suggest(name, objects)}')
    for index, moment in enumerate(terms.moments):
        for name in moment.images:
            if name not in cameras:
                raise InputError(f'{origin}: moments.{index}.images: no camera "{name}". {suggest(name, cameras)}')


def _moments(commission: Commission) -> tuple[list[Moment], dict[str, bytes]]:
    scene, model = commission.scene, commission.sample
    if scene is None or "real" not in commission.look.words or not scene.references:
        return [], {}
    if not shows_the_task(scene, model):
        log.warning("The Scene's real frames show objects that the task lacks, so its plates are the references.")
        return [], {}
    moments, files = [], dict[str, bytes]()
    for index, reference in enumerate(scene.references[:MOST_MOMENTS]):
        names = {
            camera: f"references/{index}-{camera}.png" for camera in model.rig.cameras if camera in reference.images
        }
        files |= {name: encoded(reference.images[camera].pixels) for camera, name in names.items()}
        moments.append(Moment(progress=reference.progress, images=names, positions=dict(reference.positions)))
    return moments, files
