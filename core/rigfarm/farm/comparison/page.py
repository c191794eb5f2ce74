"""A comparison as one page, which needs no network and no other file."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import jinja2

from rigfarm.errors import InputError
from rigfarm.farm import folders
from rigfarm.farm.comparison import table
from rigfarm.farm.comparison.entrants import MOMENTS
from rigfarm.farm.comparison.results import Comparison
from rigfarm.model import Array, ImagePart, write_atomically

WIDEST = 640
MARK = b'<meta name="generator" content="rigfarm compare">'
"""What tells an earlier page, which may be replaced, from any other file."""


class Column(NamedTuple):
    """The pictures of one farm, or of the recording."""

    title: str
    detail: str
    pictures: Mapping[str, Sequence[str]]
    """By camera, a JPEG in base 64 for each moment."""


def column(title: str, detail: str, stills: Mapping[str, Sequence[Array]]) -> Column:
    """From RGB frames."""
    return Column(title, detail, {name: [_encoded(each) for each in frames] for name, frames in stills.items()})


def require_free(out: Path) -> None:
    """Refuse a place where the page cannot be written, or would replace something else."""
    folders.require_writable(out.absolute().parent)
    if out.is_dir():
        raise InputError(f"--out: {out} is a folder. Name the page's file, such as {out / 'comparison.html'}.")
    if out.exists():
        with out.open("rb") as file:
            if MARK not in file.read(400):
                raise InputError(f"--out: {out} is not an earlier comparison. Give another name.")


def write(comparison: Comparison, columns: Sequence[Column]) -> None:
    """Put the page in place in one step."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("rigfarm.farm", "page"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    text = pages.get_template("comparison.html").render(
        comparison=comparison,
        table=table,
        columns=columns,
        cameras=list(dict.fromkeys(name for each in columns for name in each.pictures)),
        moments=MOMENTS,
    )
    folders.create(comparison.page.absolute().parent)
    write_atomically(comparison.page, text.encode(errors="replace"))


def _encoded(rgb: Array) -> str:
    if rgb.shape[1] > WIDEST:
        rgb = cv2.resize(rgb, (WIDEST, max(WIDEST * rgb.shape[0] // rgb.shape[1], 1)), interpolation=cv2.INTER_AREA)
    return base64.b64encode(ImagePart.of(rgb).content).decode()
