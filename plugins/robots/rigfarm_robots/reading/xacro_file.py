"""Xacro, expanded by ROS's own package with everything that evaluates code or opens a file replaced."""

import importlib.util
import math
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.dom import minidom
from xml.etree.ElementTree import Element

import yaml

from rigfarm.errors import InputError
from rigfarm.model import read_text
from rigfarm_robots.reading.expressions import MAX_SIZE, Function, check_size, evaluate, standard_names
from rigfarm_robots.reading.files import Files
from rigfarm_robots.reading.xml_file import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS, read_xml

MAX_CPU_SECONDS = 20
MAX_YAML_BYTES = 256 << 10
UNITS = {"radians": 1, "degrees": math.pi / 180, "meters": 1, "millimeters": 0.001, "foot": 0.3048, "inches": 0.0254}

# As the package's own, but it never backtracks: an unclosed quote would take it for ever.
_PARAMETER = re.compile(
    r"""^\s*+([^\s:=]++)\s*+:?=\s*(\^\|?)?(\$\{.*?\}|\$\(.*?\)|(?:'[^']*+'|"[^"]*+"|[^\s'"]++)++|)(?:\s+|$)(.*)"""
)


def is_xacro(root: Element) -> bool:
    """Whether there is anything to expand. Plain URDF may keep `$(find ...)` in paths, and anything in `<gazebo>`."""
    parts = [element for part in root for element in (part.iter() if part.tag in ("link", "joint") else [part])]
    values = (value for element in parts for value in element.attrib.values())
    return any(each.tag.startswith("xacro:") for each in parts) or any("${" in v or "$(arg" in v for v in values)


def expand(root: Element, path: Path, files: Files) -> Element:
    """The plain URDF that a xacro file stands for, with its arguments at their defaults."""
    return _Expansion(path, files).run(root)


class _Expansion:
    def __init__(self, path: Path, files: Files) -> None:
        self._files, self._deadline = files, time.thread_time() + MAX_CPU_SECONDS
        self._elements = self._characters = self._depth = 0
        self._arguments: dict[str, str] = {}
        # The package keeps its state in its module, so each expansion has a copy that nobody else sees.
        spec = importlib.util.find_spec("xacro")
        assert spec and spec.loader
        self._xacro: Any = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self._xacro)
        self._eval_all, self._eval_text = self._xacro.eval_all, self._xacro.eval_text
        silent = Function(lambda *_, **__: "")
        helpers = dict.fromkeys(("message", "warning", "error", "print_location"), silent) | {
            "load_yaml": Function(self._load_yaml),
            "arg": Function(self._argument),
            "dotify": Function(dict),
            "fatal": Function(_fatal),
        }
        vars(self._xacro).update(
            _global_symbols=standard_names() | {"xacro": helpers, "load_yaml": helpers["load_yaml"]},
            safe_eval=lambda expression, names: evaluate(expression, names, self._tick),
            eval_extension=self._substitute,
            eval_all=self._element,
            eval_text=self._text,
            get_include_files=self._included,
            parse=lambda _, name: self._parse(Path(name)),
            re_macro_arg=_PARAMETER,
            warning=silent.run,
            print_location=silent.run,
            # Should a later version reach for these by another route, it fails.
            eval=None,
            open=None,
        )
        self._xacro.init_stacks(str(path.absolute()))

    def run(self, root: Element) -> Element:
        try:
            document = _document(root)
            self._xacro.process_doc(document, mappings=self._arguments)
            assert document.documentElement
            return _plain(document.documentElement, 0)
        except RecursionError:
            raise InputError(f"{self._place}macros or expressions are nested too deeply.") from None
        except (InputError, self._xacro.XacroException, RuntimeError, TypeError, AttributeError, ValueError) as error:
            raise InputError(f"{self._place}{' '.join(str(error).split()):.400}") from error

    @property
    def _place(self) -> str:
        macros, (_, *included) = self._xacro.macrostack, self._xacro.filestack
        if macros:
            return f'macro "{macros[-1].body.getAttribute("name")}": '
        return f"{Path(included[-1]).name}: " if included else ""

    @property
    def _folder(self) -> str:
        return self._files.folder_of(Path(self._xacro.filestack[-1]))

    def _tick(self) -> None:
        if time.thread_time() > self._deadline:
            raise InputError(f"expanding it takes longer than the limit of {MAX_CPU_SECONDS} CPU seconds.")

    def _element(self, node: minidom.Element, macros: Any, names: Any) -> None:
        self._tick()
        self._elements, self._depth = self._elements + 1, self._depth + 1
        if self._elements > MAX_ELEMENTS or self._depth > MAX_DEPTH:
            raise InputError(f"it expands to more than {MAX_DEPTH} levels or {MAX_ELEMENTS} elements.")
        self._eval_all(node, macros, names)
        self._depth -= 1

    def _text(self, text: str, symbols: Any) -> Any:
        self._tick()
        check_size(text)
        # Each expression may give a large value, and they are joined before their sum can be checked.
        if text.count("$") > 1000:
            raise InputError("an attribute holds more than the limit of 1000 expressions.")
        value = self._eval_text(text, symbols)
        if not isinstance(value, Function):
            self._characters += (size := len(value if isinstance(value, str) else str(value)))
            if size > MAX_SIZE or self._characters > MAX_BYTES:
                raise InputError(f"it expands to over {MAX_SIZE} characters in a value or {MAX_BYTES >> 20} MiB.")
        return value

    def _substitute(self, text: str) -> str:
        match text[2:-1].split():
            case ["find" | "find-pkg-share", package]:
                return f"package://{package}"
            case ["arg", name]:
                return self._argument(name)
            case ["optenv", _, *default]:
                return " ".join(default)
        raise InputError(f"{text:.60} is not evaluated. Choices: $(find ...), $(arg ...), $(optenv ...).")

    def _argument(self, name: str) -> str:
        if name not in self._arguments:
            raise InputError(f'argument "{name}" has no value. Give it one: <xacro:arg name="{name}" default="..."/>.')
        return self._arguments[name]

    def _included(self, reference: str, names: Any) -> Iterator[str]:
        reference = str(self._text(reference, names))
        if path := self._files.find(reference, self._folder):
            yield str(path)
        else:
            yield reference

    def _parse(self, path: Path) -> minidom.Document:
        if path.is_absolute() and path.is_file():
            return _document(read_xml(path))
        self._xacro.filestack.pop()
        # The package lets an optional include pass for this cause only.
        raise self._xacro.XacroException(self._files.missing(str(path).replace(":/", "://", 1)), exc=OSError())

    def _load_yaml(self, reference: str) -> Any:
        path = self._files.require(str(reference), self._folder)
        if path.resolve().suffix.lower() not in (".yaml", ".yml") or not self._files.in_a_package(path):
            raise InputError(f"{reference}: only .yaml files beside the description or in a ROS package are loaded.")
        try:
            loader = _Loader(read_text(path, MAX_YAML_BYTES))
            node = loader.get_single_node()
            check_size(node, lambda each: each.value if isinstance(each, yaml.Node) else each)
            return node and loader.construct_document(node)
        except yaml.YAMLError as error:
            raise InputError(f"{path.name}: not plain YAML: {getattr(error, 'problem', error)}.") from error


class _Loader(yaml.SafeLoader):
    """Plain YAML, with xacro's tags for units."""


def _in_units(loader: yaml.SafeLoader, node: yaml.ScalarNode) -> float:
    return float(evaluate(str(loader.construct_scalar(node)), standard_names())) * UNITS[node.tag[1:]]


for _unit in UNITS:
    _Loader.add_constructor(f"!{_unit}", _in_units)


def _fatal(*words: object) -> None:
    raise InputError(" ".join(map(str, words)))


def _document(root: Element) -> minidom.Document:
    document = minidom.Document()

    def node(element: Element) -> minidom.Element:
        made = document.createElement(element.tag)
        for key, value in element.attrib.items():
            made.setAttribute(key, value)
        for child in element:
            made.appendChild(node(child))
        return made

    top = document.appendChild(node(root))
    # Makers name the robot by an argument that is declared only below.
    if "$" in top.getAttribute("name"):
        top.removeAttribute("name")
    return document


def _plain(node: minidom.Element, depth: int) -> Element:
    if depth > MAX_DEPTH:
        raise InputError(f"it expands to more than {MAX_DEPTH} levels.")
    element = Element(node.tagName, dict(node.attributes.items()))
    element.extend([_plain(child, depth + 1) for child in node.childNodes if isinstance(child, minidom.Element)])
    return element
