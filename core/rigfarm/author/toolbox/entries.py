"""What a search shows. It is made from the classes and the source themselves, so it cannot go stale."""

import ast
import inspect
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args, get_origin

import numpy as np
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from rigfarm.author.toolbox.library import Origin, Tool
from rigfarm.author.toolbox.sources import function_named
from rigfarm.expert import Arm, Thing, World, together
from rigfarm.expert.messages import tame
from rigfarm.expert.requests import Request
from rigfarm.model import Item
from rigfarm.model.descriptions import field_descriptions
from rigfarm.model.families import kinds_of
from rigfarm.model.goal.predicate import Predicate
from rigfarm.model.likeness import LIBRARY
from rigfarm.model.objects import ObjectSpec
from rigfarm.simulate.task_tools import parsed

Kind = Literal["object", "skill", "predicate"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Something that a task can use."""

    name: str
    kind: Kind
    summary: str
    """A line."""
    usage: str
    """As it is written in a task's files."""
    details: str = ""
    origin: Origin | None = None
    """None for what is built in."""

    def __str__(self) -> str:
        return f"{self.usage}\n  {' '.join(filter(None, (self.summary, self.details)))}"


def facts_of(item: Item) -> str:
    """What a goal and an expert need to know of an object."""
    facts = [" x ".join(f"{edge:.3g}" for edge in np.ptp(item.corners, axis=0).round(3)) + " m"]
    facts += ["hollow"] * bool(item.cavity) + ["bolted down"] * (not item.free)
    parts = []
    for part in item.parts:
        if joint := item.joint_of(part):
            way = "slides {:.3g} m" if joint.kind == "prismatic" else "turns {:.3g} rad"
            handle = ", by a handle" if item.handle_on(item.parts[part].link) else ""
            part = f"{part} ({way.format(joint.upper)}{handle})"
        parts.append(part)
    return f"Measures {', '.join(facts)}." + (f" Parts: {', '.join(parts)}." if parts else "")


def entry_of(name: str, tool: Tool) -> Entry:
    """One of the user's tools. Its text is a stranger's, so it is cut short."""
    function = function_named(parsed(tool.source, name), "build" if tool.kind == "object" else name)
    assert function
    summary, rest = _split(tame(ast.get_docstring(function) or ""))
    if tool.kind == "object":
        pairs = zip(function.args.args, function.args.defaults, strict=True)
        fields = ", ".join(f"{each.arg}={_shown(ast.literal_eval(default))}" for each, default in pairs)
        usage, rest = f"{{kind: {name}, at: [0, 0]}}", f"{rest} Fields: {tame(fields) or 'none'}."
    else:
        usage = f"from tools.{name} import {name}; yield from {name}({tame(_parameters(function))})"
    details = f"{rest} {tool.facts}".strip()
    return Entry(name=name, kind=tool.kind, summary=summary, usage=usage, details=details, origin=tool.origin)


@cache
def built_in(kind: Kind) -> tuple[Entry, ...]:
    """What comes with Rigfarm."""
    return tuple({"object": _objects, "skill": _skills, "predicate": _predicates}[kind]())


def _objects() -> Iterator[Entry]:
    for name, spec in LIBRARY.items():
        (summary, rest), fields = _split(spec.__doc__), _fields(spec, but=("kind", *ObjectSpec.model_fields))
        details = f"{rest} Fields: {fields}. {facts_of(spec().build(name))}".strip()
        yield Entry(name=name, kind="object", summary=summary, usage=f"{{kind: {name}, at: [0, 0]}}", details=details)


def _predicates() -> Iterator[Entry]:
    for predicate in kinds_of(Predicate, "type"):
        name, (summary, rest) = predicate.model_fields["type"].default, _split(predicate.__doc__)
        needed = "".join(f", {key}: <{key}>" for key, field in predicate.model_fields.items() if field.is_required())
        plain = [
            key for key, field in predicate.model_fields.items() if field.is_required() and field.annotation is str
        ]
        fields = _fields(predicate, but=("type", *(set(plain) - set(field_descriptions(predicate)))))
        details = f"{rest} Fields: {fields}.".strip() if fields else rest
        yield Entry(name=name, kind="predicate", summary=summary, usage=f"{{type: {name}{needed}}}", details=details)


def _skills() -> Iterator[Entry]:
    owners = (("arm.", Arm), ("world.", World), ("thing.", Thing))
    members = [(prefix, *member) for prefix, owner in owners for member in inspect.getmembers(owner)]
    for prefix, name, member in (*members, ("", "together", together)):
        if name.startswith("_") or not (isinstance(member, property) or inspect.isfunction(member)):
            continue
        usage, (summary, rest) = f"{prefix}{name}", _split(member.__doc__)
        if not isinstance(member, property):
            returned = inspect.signature(member).return_annotation
            first = (*get_args(returned), returned)[0]
            usage = "yield " * (isinstance(first, type) and issubclass(first, Request)) + prefix + call_of(member)
        yield Entry(name=name, kind="skill", summary=summary, usage=usage, details=rest)


def call_of(function: Callable[..., object]) -> str:
    """Its name, parameters and defaults."""
    plain = [_plain(each) for each in inspect.signature(function).parameters.values() if each.name != "self"]
    return f"{function.__name__}{inspect.Signature(plain)}"


def _plain(parameter: inspect.Parameter) -> inspect.Parameter:
    default = round(parameter.default, 3) if isinstance(parameter.default, float) else parameter.default
    return parameter.replace(annotation=parameter.empty, default=default)


def _parameters(function: ast.FunctionDef) -> str:
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(function.args)


def _split(docstring: str | None) -> tuple[str, str]:
    first, _, rest = (docstring or "").strip().partition("\n")
    return first, " ".join(rest.split())


def _fields(model: type[BaseModel], but: Iterable[str] = ()) -> str:
    described, fields = field_descriptions(model), model.model_fields.items()
    return ", ".join(_field(name, field, described.get(name, "")) for name, field in fields if name not in but)


def _field(name: str, field: FieldInfo, description: str) -> str:
    notes = [" ".join(description.split()).rstrip(".")]
    for each in (field.annotation, *get_args(field.annotation)):
        if get_origin(each) is Literal:
            notes.append(" or ".join(map(str, get_args(each))))
        elif isinstance(each, type) and issubclass(each, BaseModel):
            notes.append(f"{'a list of ' * (get_origin(field.annotation) is tuple)}{{{_fields(each)}}}")
    said = "; ".join(filter(None, notes))
    return name + ("" if field.is_required() else f"={_shown(field.default)}") + (f" ({said})" if said else "")


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_shown, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else json.dumps(value, default=str)
