"""Which HDRI lights an episode, and whether cameras see it in the place of the look's room."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError, suggest
from rigfarm.optics import Appearance
from rigfarm_renderers.common.settings import read_named
from rigfarm_renderers.cycles.process import Blender
from rigfarm_renderers.cycles.settings import ANY, DRAWN
from rigfarm_renderers.cycles.studio.wire import Message

INDOORS = ("courtyard", "interior", "studio")
"""Those of Blender's HDRIs whose light and reflections suit a drawn room."""
LARGEST_FILE = 128 * 2**20
WIDEST = 8192
_SUFFIXES = (".exr", ".hdr")


def read_panorama(room: str, blender: Blender) -> bytes | None:
    """The content of the file that the setting `room` names, or None if it is a word."""
    words, path = [DRAWN, ANY, *blender.abilities.hdris], Path(room).expanduser()
    if room in words:
        return None
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f'--set: room: no room "{room}". {suggest(room, words)} Or give a .exr or .hdr panorama.')
    content = read_named(path, LARGEST_FILE)
    height, width = blender.ask({"do": "measure", **_with_file(path.name.lower(), content)})["shape"]
    if not width:
        raise InputError(f"--set: room: {path} cannot be read as an image. Save or download it again.")
    if width > WIDEST or abs(width - 2 * height) > 2:
        wanted = f"an equirectangular panorama, twice as wide as high and at most {WIDEST} wide"
        raise InputError(f"--set: room: {path} is {width}x{height}. Give {wanted}.")
    return content


def _with_file(name: str, content: bytes) -> dict[str, object]:
    return {"hdri": name, "panorama": np.frombuffer(content, np.uint8)}


def room_options(room: str, panorama: bytes | None, appearance: Appearance, hdris: Sequence[str]) -> Message:
    """For the request to build. The choice follows from the appearance's light, so it varies when that does."""
    choice, turn = divmod(int(appearance.lighting.digest()[:8], 16), 360)
    options = {"hdri_seen": room != DRAWN, "hdri_turn": turn / 360}
    if panorama is not None:
        return options | _with_file(room, panorama)
    names = {DRAWN: [name for name in INDOORS if name in hdris] or hdris, ANY: hdris}.get(room, [room])
    if not names:
        raise InputError("This Blender has lost its HDRIs. Install it again, or give --set room=PANORAMA.exr.")
    return options | {"hdri": f"{names[choice % len(names)]}.exr"}
