"""Blender's path tracer, in a process of its own.

A `Shoot` describes an episode to the package `studio`, which runs inside Blender, and then asks it for one picture
after another. Cycles keeps the scene between them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.model import Rollout
from rigfarm.optics import Appearance, Picture
from rigfarm.protocols import Commission, Need
from rigfarm_renderers.common.settings import parse_settings, read_settings, settings_file
from rigfarm_renderers.cycles.finding import HOW
from rigfarm_renderers.cycles.process import Blender, borrowed
from rigfarm_renderers.cycles.rooms import read_panorama, room_options
from rigfarm_renderers.cycles.settings import DRAWN, Settings
from rigfarm_renderers.cycles.studio.wire import Message


@dataclass(frozen=True)
class Cycles:
    """Photographic colour, with depth and masks. It costs seconds for each picture on a CPU."""

    settings: Settings = field(default_factory=Settings)
    panorama: bytes | None = field(default=None, repr=False)
    """The content of the file that `settings.room` names."""
    name: str = "cycles"

    def render(self, rollout: Rollout, appearance: Appearance) -> Iterator[Mapping[str, Picture]]:
        """For each step, a picture from each camera."""
        from rigfarm_renderers.common.props import Props
        from rigfarm_renderers.cycles.cores import Seat
        from rigfarm_renderers.cycles.shoot import Shoot

        with borrowed() as blender, Seat() as seat:
            options = self._options(blender, appearance)
            props = Props(rollout, appearance, self.settings.detail, room=self.settings.room == DRAWN)
            shoot = Shoot(blender, props, options)
            for step in range(rollout.steps):
                shoot.pose(step)
                yield {name: shoot.picture(name, seat.threads()) for name in appearance.cameras}

    def _options(self, blender: Blender, appearance: Appearance) -> Message:
        settings = self.settings
        _require(blender, settings)
        return {
            **settings.model_dump(include={"samples", "bounces", "denoise"}),
            **room_options(settings.room, self.panorama, appearance, blender.abilities.hdris),
            "gpu": settings.device != "cpu" and bool(blender.abilities.gpu),
        }

    def contract(self, settings: Mapping[str, str], commission: Commission) -> Mapping[str, bytes]:
        """The settings, and a panorama if they name one. A machine without Blender is told so before any physics."""
        chosen = parse_settings(Settings, settings)
        with borrowed() as blender:
            _require(blender, chosen)
            panorama = read_panorama(chosen.room, blender)
        if panorama is None:
            return settings_file(chosen)
        name = f"panorama{Path(chosen.room).suffix.lower()}"
        return settings_file(chosen.but(room=name)) | {name: panorama}

    def under(self, contract: Mapping[str, bytes]) -> "Cycles":
        """A renderer with those settings."""
        settings = read_settings(Settings, contract)
        return Cycles(settings, contract.get(settings.room))

    def gpus(self) -> float:
        """Path tracing fills a whole one."""
        return float(self.settings.device != "cpu")

    def needs(self) -> list[Need]:
        """Whether there is a Blender, and what it draws on."""
        try:
            with borrowed() as blender:
                abilities = blender.abilities
        except InputError as error:
            return [Need("Blender", met=False, detail=str(error))]
        version, device = ".".join(map(str, abilities.version)), abilities.gpu or "the CPU"
        return [
            Need("Blender", met=True, detail=f"{version}, from {blender.program}, on {device}"),
            Need("denoiser", abilities.denoiser, "Open Image Denoise" if abilities.denoiser else _no_denoiser(blender)),
        ]


def _require(blender: Blender, settings: Settings) -> None:
    if settings.denoise != "none" and not blender.abilities.denoiser:
        raise InputError(_no_denoiser(blender))
    if settings.device == "gpu" and not blender.abilities.gpu:
        raise InputError(f"--set: device: {blender.program} finds no GPU. Check its driver, or give --set device=cpu.")


def _no_denoiser(blender: Blender) -> str:
    return f"{blender.program} was built without a denoiser. {HOW} Or give --set denoise=none --set samples=128."
