"""A render contract: the settings, text and references of a task, as files that a user can edit and use again."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self

import numpy as np
import PIL.Image
import PIL.ImageOps
import yaml
from pydantic import AfterValidator, Field

from rigfarm.errors import InputError, suggest
from rigfarm.model import Array, Data, Image, Reference, read_yaml, validate
from rigfarm_renderers.common.settings import read_named
from rigfarm_renderers.video.settings import Settings, Text

FILE = "contract.yaml"
MOST_MOMENTS, MOST_BYTES, MOST_PIXELS = 64, 32 << 20, 50_000_000
LONGEST_SIDE = 2048
"""Of a picture once it has been read."""
_HEADING = "# Copy this folder, edit the copy, and give it with --set contract=FOLDER. See docs/video.md.\n"


def _within(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if not path.parts or path.is_absolute() or ".." in path.parts or "\0" in name:
        raise ValueError(f'"{name}" is not a file within the contract\'s folder')
    return str(path)


FileName = Annotated[str, AfterValidator(_within)]


class Moment(Data):
    """Real frames, which show the task at one point of its course."""

    progress: float = Field(ge=0, le=1)
    images: dict[str, FileName]
    """By camera."""
    positions: dict[str, float] = Field(default={})


class Terms(Data):
    """What `contract.yaml` holds."""

    version: Literal[1] = 1
    settings: Settings = Settings()
    text: Text = Text()
    robot: FileName | None = None
    moments: tuple[Moment, ...] = Field(default=(), max_length=MOST_MOMENTS)

    @property
    def pictures(self) -> list[str]:
        """The files that it names."""
        return [*filter(None, [self.robot]), *(name for each in self.moments for name in each.images.values())]

    def changed(self, given: Mapping[str, str]) -> Self:
        """With what `--set` says: a setting, `text.SLOT` or `text.objects.NAME`."""
        settings, text = self.settings.model_dump(), self.text.model_dump()
        slots = [f"text.{slot}" for slot in text if slot != "objects"]
        for key, value in given.items():
            if key.startswith("text.objects."):
                text["objects"][key.removeprefix("text.objects.")] = value
            elif key in slots:
                text[key.removeprefix("text.")] = value
            elif key in settings:
                settings[key] = value
            else:
                keys = ["contract", "robot", *settings, *slots, "text.objects.NAME"]
                raise InputError(f"--set: {key}: no such key. {suggest(key, keys)}")
        if "model" in given and "revision" not in given and given["model"] != self.settings.model:
            settings["revision"] = None
        return self.but(settings=validate(Settings, settings, "--set"), text=validate(Text, text, "--set"))

    def to_bytes(self) -> bytes:
        """Every value is written, so that a farm keeps them when a later version changes the defaults."""
        content = yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False, allow_unicode=True, width=110)
        return (_HEADING + content).encode()


@dataclass(frozen=True)
class Contract:
    """The terms, with their pictures read."""

    settings: Settings = field(default_factory=Settings)
    text: Text = field(default_factory=Text)
    robot: Array | None = None
    moments: tuple[Reference, ...] = ()

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        """From what the renderer's `contract` gave."""
        terms = validate(Terms, yaml.safe_load(files[FILE]), FILE)
        pixels = {name: decoded(files[name], name) for name in terms.pictures}
        moments = (
            Reference(
                progress=each.progress,
                positions=each.positions,
                images={camera: Image(pixels[name]) for camera, name in each.images.items()},
            )
            for each in terms.moments
        )
        return cls(terms.settings, terms.text, pixels[terms.robot] if terms.robot else None, tuple(moments))


def read_folder(given: Path) -> tuple[Terms, dict[str, bytes]]:
    """A contract and its pictures, from its folder, its file, or a farm that has one."""
    places = (given, given / FILE, given / "contract" / FILE)
    path = next((each for each in places if os.path.isfile(each)), None)  # noqa: PTH113 - it never raises
    if path is None:
        raise InputError(f"--set: contract: {given} has no {FILE}. Give the folder `contract` of a video farm.")
    terms = validate(Terms, read_yaml(path), path)
    return terms, {name: read_picture(path.parent / name) for name in terms.pictures}


def read_picture(path: Path) -> bytes:
    """The bytes of a file that has been seen to be a picture."""
    content = read_named(path, MOST_BYTES)
    decoded(content, path)
    return content


def decoded(content: bytes, origin: Path | str) -> Array:
    """H x W x 3, upright, and white where it is transparent."""
    try:
        picture: Any = PIL.Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP"))
        if picture.width * picture.height > MOST_PIXELS:
            raise InputError(f"{origin}: more than {MOST_PIXELS // 1_000_000} million pixels. Make it smaller.")
        if picture.mode.startswith("I"):
            picture = PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        picture = PIL.ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        raise InputError(f"{origin}: cannot be read as a PNG, JPEG or WebP picture.") from None
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return np.asarray(PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture).convert("RGB"))


def encoded(pixels: Array) -> bytes:
    """A PNG file."""
    buffer = io.BytesIO()
    PIL.Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()
