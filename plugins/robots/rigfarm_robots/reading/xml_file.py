"""XML as plain elements: no entities, nothing fetched, and a limit on size and depth."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from rigfarm.errors import InputError
from rigfarm.model import read_text

MAX_BYTES = 16 << 20
MAX_DEPTH = 128
MAX_ELEMENTS = 100_000
LARGEST_NUMBER = 1e40
"""Exporters write the largest single-precision number for a limit that there is not."""

# Makers' files have `--` inside comments and text before the declaration, which their own tools let pass.
_COMMENT_OR_DECLARATION = re.compile(r"<!--.*?(?:-->|\Z)|<\?xml\s.*?(?:\?>|\Z)", re.DOTALL)


def _text(path: Path) -> str:
    return _COMMENT_OR_DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), read_text(path, MAX_BYTES))


def root_tag(path: Path) -> str | None:
    """The name of a file's outermost element, even if the rest is broken. None if it is no XML."""
    try:
        match = re.search(r"<([A-Za-z][\w:.-]*)", _text(path)) if path.is_file() else None
    except InputError:
        return None
    return match[1] if match else None


def read_xml(path: Path) -> Element:
    """A file's outermost element. Prefixes such as `xacro:` stay part of the names."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = count = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        depth, count = depth + 1, count + 1
        if depth > MAX_DEPTH or count > MAX_ELEMENTS:
            raise InputError(f"more than {MAX_DEPTH} elements deep or {MAX_ELEMENTS} elements long.")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f'line {parser.CurrentLineNumber}: declares the XML entity "{name}". Write its text in place.')

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse_entity
    try:
        parser.Parse(_text(path), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        cut_off = depth > 0 and cause in ("no element found", "unclosed token")
        raise InputError(f"line {error.lineno}: {'the XML is cut off' if cut_off else f'not XML: {cause}'}.") from None
    return builder.close()


def numbers(element: Element | None, key: str, default: tuple[float, ...]) -> tuple[float, ...]:
    """An attribute that holds as many numbers as its default."""
    if element is None or not (text := element.get(key, "").strip()):
        return default
    words = text.split()
    # Exporters write their machine's decimal comma; people put commas between the numbers.
    if len(words) == len(default) and all(re.fullmatch(r"[^,]+(,\d[^,]*)?", word) for word in words):
        words = [word.replace(",", ".") for word in words]
    else:
        words = text.replace(",", " ").split()
    try:
        values = tuple(float(word) for word in words)
    except ValueError:
        values = ()
    if len(values) != len(default) or not all(abs(value) < LARGEST_NUMBER for value in values):
        wanted = f"{len(default)} numbers" if len(default) > 1 else "a number"
        raise InputError(f'<{element.tag} {key}="{text:.80}">: expected {wanted}.')
    return values


def number(element: Element | None, key: str, default: float) -> float:
    """An attribute that holds one number."""
    return numbers(element, key, (default,))[0]
