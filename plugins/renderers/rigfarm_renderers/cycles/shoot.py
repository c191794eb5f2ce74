"""One episode in Blender, picture by picture. If Blender dies, another takes over at the same picture."""

import logging
from pathlib import Path
from typing import Any

from rigfarm.errors import RigfarmError
from rigfarm.model import Array
from rigfarm.optics import ArrayPicture, Lens, Retouch
from rigfarm_renderers.common.props import POINT, Prop, Props
from rigfarm_renderers.cycles.developing import develop, plate_of
from rigfarm_renderers.cycles.exr import read_channels
from rigfarm_renderers.cycles.process import Blender, BlenderDied
from rigfarm_renderers.cycles.studio.wire import Message

log = logging.getLogger(__name__)

TRIES = 3
"""How many Blenders may die in one episode before the run stops."""
SEEN_LIGHT = 0.72
"""About how much of the light on a level surface reaches the sides of a robot that a camera sees."""
CEILING = 0.15
"""What comes within so many metres of the room's highest point is a wall or the ceiling."""


class Shoot:
    """`options` are the parts of the request to build that do not come from the episode."""

    def __init__(self, blender: Blender, props: Props, options: Message) -> None:
        self._blender, self._props, self._options = blender, props, options
        appearance = props.appearance
        self._lenses = {name: Lens(camera) for name, camera in appearance.cameras.items()}
        self._paints = {name: props.paints(name, SEEN_LIGHT * appearance.lighting.level) for name in appearance.cameras}
        plated = appearance.cameras.keys() & appearance.plates.keys()
        self._plates = {name: plate_of(props.table, appearance, name) for name in plated}
        self._retouches = {
            name: Retouch(props.rollout, appearance, name) for name in appearance.cameras.keys() - plated
        }
        self._shapes: dict[int, Array] = {}
        self._unsent: set[int] = set()
        self._step, self._built, self._deaths = 0, False, 0

    def pose(self, step: int) -> None:
        """Move everything to a step. Steps come in order, from the first."""
        reshaped = self._props.reshaped(step)
        self._step, self._shapes, self._unsent = step, self._shapes | reshaped, self._unsent | set(reshaped)

    def picture(self, name: str, threads: int) -> ArrayPicture:
        """What a camera sees at this step."""
        drawn = develop(self._insisting(name, threads), self._lenses[name], self._plates.get(name))
        if name not in self._retouches:
            return drawn
        pixels = self._retouches[name].apply(drawn.rgb(), self._step, drawn.mask)
        return ArrayPicture(pixels, drawn.depth(), drawn.mask())

    def _insisting(self, name: str, threads: int) -> dict[str, Array]:
        while True:
            try:
                return self._channels(name, threads)
            except BlenderDied as death:
                self._built, self._deaths = False, self._deaths + 1
                if self._deaths == TRIES:
                    raise RigfarmError(
                        f"Blender died {TRIES} times in one episode, last at step {self._step}: {death} If memory is "
                        "short, give fewer --workers. Finished episodes are kept: run the same command to go on."
                    ) from None
                log.warning("Blender died at step %d: %s Another takes over, and nothing is lost.", self._step, death)

    def _channels(self, name: str, threads: int) -> dict[str, Array]:
        if not self._built:
            self._blender.ask({"do": "build", **self._options, **self._episode()})
            self._built, self._unsent = True, set(self._shapes)
        pinhole = self._lenses[name].pinhole
        request = {
            "do": "draw",
            "threads": threads,
            "world_from_link": self._props.world_from_link[self._step],
            "world_from_camera": self._props.world_from_camera(name, self._step),
            "K": [list(map(float, row)) for row in pinhole.K],
            "size": [pinhole.width, pinhole.height],
            "paints": self._paints[name],
            "over_plate": name in self._plates,
        }
        answer = self._blender.ask(request | {f"triangles{index}": self._shapes[index] for index in self._unsent})
        self._unsent = set()
        return read_channels(Path(answer["picture"]).read_bytes())

    def _episode(self) -> dict[str, Any]:
        props, lighting = self._props.all, self._props.appearance.lighting
        ceiling = max((_top(prop) for prop in props if prop.role == "room"), default=0) - CEILING
        return {
            "props": [
                _described(prop, encloses=prop.role == "room" and _top(prop) > max(ceiling, 0)) for prop in props
            ],
            **{f"triangles{index}": prop.triangles for index, prop in enumerate(props)},
            **{texture.digest: texture.pixels for prop in props if (texture := prop.material.texture)},
            "key": lighting.key.model_dump(),
            "fill": lighting.fill.model_dump(),
            "ambient": lighting.ambient,
            "level": lighting.level,
            "tint": lighting.tint.tolist(),
            "centre": self._props.world_from_link[0, self._props.table_link, :3, 3].tolist(),
        }


def _top(prop: Prop) -> float:
    return float(prop.triangles[..., POINT][..., 2].max())


def _described(prop: Prop, encloses: bool) -> dict[str, Any]:
    material = prop.material
    return {
        "role": prop.role,
        "link": prop.link,
        "label": prop.label,
        "encloses": encloses,
        "glows": prop.glows,
        "woven": prop.role != "room" and material.roughness >= 0.9 and material.texture is not None,
        "roughness": material.roughness,
        "metallic": material.metallic,
        "texture": material.texture.digest if material.texture else None,
    }
