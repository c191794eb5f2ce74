"""Reading the files that users write, as their editors save them, with errors that name the line."""

import codecs
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from yaml.parser import ParserError
from yaml.scanner import ScannerError

from rigfarm.errors import InputError

MAX_YAML_BYTES = 1 << 20
MAX_YAML_DEPTH = 32
MAX_YAML_NODES = 100_000
MAX_DIGITS = 400
MAX_JSON_DEPTH = 64
MAX_JSON_VALUES = 4_000_000


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """A file's content, of which no more than the limit is read."""
    try:
        with path.open("rb") as file:
            content = b"" if (large := path.stat().st_size > max_bytes) else file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if large or len(content) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes / (1 << 20):g} MiB.")
    return content


def read_text(path: Path, max_bytes: int) -> str:
    """A text file in UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark, and with any line ends."""
    content = read_bytes(path, max_bytes)
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        try:
            return content.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise InputError(f"{path}: not a text file. Save it as UTF-8.")


class _Loader(yaml.SafeLoader):
    """Refuses what would be misread in silence, or would exhaust memory."""

    def construct_yaml_bool(self, node: yaml.ScalarNode) -> Any:
        # YAML 1.1 takes `on` and `no` for truth values, even as names. A field that wants one still gets it.
        return {"true": True, "false": False}.get(node.value.lower(), node.value)

    def construct_yaml_int(self, node: yaml.ScalarNode) -> Any:
        if len(node.value) > MAX_DIGITS:
            raise yaml.MarkedYAMLError(problem=f"a number of over {MAX_DIGITS} digits", problem_mark=node.start_mark)
        # It also takes 010 for eight, and 1:30 for ninety.
        if re.fullmatch("[-+]?[0-9]+", node.value):
            return int(node.value)
        return node.value if ":" in node.value else super().construct_yaml_int(node)

    def construct_document(self, node: yaml.Node) -> Any:
        # Aliases count each time that they are used, which is what they cost whoever walks the result.
        pending, count, characters = [(node, 0)], 0, 0
        while pending:
            current, depth = pending.pop()
            count += 1
            if depth > MAX_YAML_DEPTH or count + len(pending) > MAX_YAML_NODES:
                raise RecursionError
            if isinstance(current, yaml.MappingNode):
                self._refuse_repeats([key for key, _ in current.value])
                pending += [(each, depth + 1) for pair in current.value for each in pair]
            elif isinstance(current, yaml.SequenceNode):
                pending += [(value, depth + 1) for value in current.value]
            elif (characters := characters + len(current.value)) > MAX_YAML_BYTES:
                raise yaml.MarkedYAMLError(problem=f"with its aliases, over the limit of {MAX_YAML_BYTES >> 20} MiB")
        return super().construct_document(node)

    @staticmethod
    def _refuse_repeats(keys: Sequence[yaml.Node]) -> None:
        seen = set()
        for key in keys:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
                seen.add(key.value)


_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.construct_yaml_bool)
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_yaml_int)


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML (or JSON) file that holds keys and values."""
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path)


def parse_yaml(text: str, path: Path | str) -> dict[str, Any]:
    """The text of such a file."""
    try:
        _screen(text)
        content = yaml.load(text, _Loader)
    except RecursionError:
        raise InputError(f"{path}: more than {MAX_YAML_DEPTH} levels deep or {MAX_YAML_NODES} values long.") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{path}: {_yaml_fault(text, error)}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not YAML: {str(error).splitlines()[0]}.") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of `key: value`.")
    return content


def _screen(text: str) -> None:
    """Python's parser takes seconds to get as far as a limit. libyaml's is quick, but words its errors less well."""
    depth = count = 0
    with suppress(yaml.YAMLError, ValueError):
        for event in yaml.parse(text, yaml.CSafeLoader) if yaml.__with_libyaml__ else ():
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            count += isinstance(event, yaml.NodeEvent)
            if depth > MAX_YAML_DEPTH + 1 or count > MAX_YAML_NODES:
                raise RecursionError


def _yaml_fault(text: str, error: yaml.MarkedYAMLError) -> str:
    """YAML often stumbles a line or more after the cause, and speaks of its own grammar."""
    if error.problem_mark is None:
        return f"{error.problem}."
    last = error.problem_mark.line + 1
    lines = [(n, line) for n, line in enumerate(text.split("\n")[:last], 1) if not re.match(r"\s*(#|%|---|$)", line)]
    for n, line in lines if isinstance(error, ScannerError | ParserError) else ():
        if re.match(r" *\u00a0|[^#]*?:\u00a0", line):
            return f"line {n}: a no-break space, as web pages have. Type an ordinary one."
        if n == last and re.match(r" *\t", line):
            return f"line {n}: indented with a tab. Use spaces."
        if n == last and ";" in line and "expected ','" in str(error.problem):
            return f"line {n}: a semicolon parts nothing in YAML. Write commas, as in {{at: [0.5, 1], yaw: 0}}."
        if line.startswith("```") or (n == lines[0][0] < last and not re.search(r":(\s|$)|^\s*[-{[]", line)):
            return f"line {n}: {line.strip()!r:.60} is no `key: value`. Remove it, or begin it with #."
    return f"line {last}: {error.problem}."


def read_json(path: Path, max_bytes: int) -> Any:
    """The value of a JSON file."""
    return parse_json(read_text(path, max_bytes), path)


def parse_json(text: str, where: Path | str) -> Any:
    """The value of a JSON text. `where` begins any message."""
    # Parsed, a value takes up to a hundred times the room of its text.
    if len(text) > MAX_JSON_VALUES and sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        raise InputError(f"{where}: more than the limit of {MAX_JSON_VALUES:,} values.")
    try:
        content = json.loads(text, object_pairs_hook=partial(without_repeats, where))
        level = [content]
        for _ in range(MAX_JSON_DEPTH + 1):
            holders = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
            if not (level := [value for holder in holders for value in holder]):
                return content
        raise RecursionError
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}: " if "\n" in text else ""
        raise InputError(f"{where}: {line}not JSON: {_json_fault(error)}.") from error
    except RecursionError:
        raise InputError(f"{where}: more than {MAX_JSON_DEPTH} levels deep.") from None
    except ValueError:
        raise InputError(f"{where}: it holds a number of thousands of digits.") from None


def _json_fault(error: json.JSONDecodeError) -> str:
    before, found = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 30].partition("\n")[0]
    if not found.strip() and not error.doc[error.pos :].strip():
        return "it is cut off" if before else "it is empty"
    if before.endswith(",") and found[:1] in ("]", "}"):
        return f"a comma stands before {found[0]}"
    if not before or found.startswith(("//", "/*", "#")):
        return f"{found!r} is no value, and JSON has no titles or comments"
    return f"{error.msg.removesuffix(' at')} at character {error.colno}, where it says {found!r}"


def without_repeats(where: Path | str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object's keys and values, for `object_pairs_hook`. A key that is given twice is refused."""
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content:
            raise InputError(f'{where}: "{key}" is given twice.')
        content[key] = value
    return content
