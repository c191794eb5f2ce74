"""What a tool's file must look like. It is only parsed here."""

import ast
from collections.abc import Iterator
from typing import Any

from rigfarm.model.objects import ObjectSpec

SHORTEST_DESCRIPTION = 4
"""Words."""


def function_named(tree: ast.Module, name: str) -> ast.FunctionDef | None:
    """The last definition at the top level."""
    return next((node for node in tree.body[::-1] if isinstance(node, ast.FunctionDef) and node.name == name), None)


def objects_of(tree: ast.Module) -> dict[str, Any] | None:
    """The `OBJECTS` that a skill is tried among."""
    for node in tree.body:
        match node:
            case ast.Assign(targets=[ast.Name(id="OBJECTS")], value=value) if _is_plain(value, (dict,)):
                return ast.literal_eval(value)
    return None


def builder_faults(tree: ast.Module) -> Iterator[str]:
    """Of a file that has a `build`."""
    build = function_named(tree, "build")
    assert build
    yield from _common_faults(tree, build, ())
    own = build.args
    if own.vararg or own.kwarg or own.kwonlyargs or own.posonlyargs or len(own.defaults) < len(own.args):
        yield "Give build() only ordinary parameters, each with a default."
    elif not all(_is_plain(default, (int, float, str, tuple, list)) for default in own.defaults):
        yield "Write the defaults of build() as plain numbers, words or tuples of them, since a search shows them."
    if taken := [each.arg for each in own.args if each.arg in ("kind", *ObjectSpec.model_fields)]:
        yield f"Every object has {', '.join(taken)} already. Take that out of the parameters of build()."


def skill_faults(tree: ast.Module, name: str) -> Iterator[str]:
    """Of a file that has a function of the tool's name."""
    skill = function_named(tree, name)
    assert skill
    yield from _common_faults(tree, skill, ("world",))
    if not any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(skill)):
        yield f"{name}() must yield requests, such as `yield arm.pick(thing)`."
    if not objects_of(tree):
        yield 'Give the objects of the test in plain values, as in: OBJECTS = {"block": {"kind": "block"}}'


def _common_faults(tree: ast.Module, function: ast.FunctionDef, parameters: tuple[str, ...]) -> Iterator[str]:
    if len((ast.get_docstring(function) or "").split()) < SHORTEST_DESCRIPTION:
        yield f"Give {function.name}() a docstring that says what it is and how it is used: a search finds it by that."
    test = function_named(tree, "test")
    nodes = list(ast.walk(test)) if test else []
    calls = any(isinstance(node, ast.Name) and node.id == function.name for node in nodes)
    asserts = any(isinstance(node, ast.Assert) and not isinstance(node.test, ast.Constant) for node in nodes)
    if not (test and len(test.args.args) == len(parameters) and calls and asserts):
        yield f"Define test({', '.join(parameters)}), which calls {function.name}() and asserts what comes of it."
    elif not parameters and any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes):
        yield "The test of a builder must not yield."


def _is_plain(node: ast.expr, kinds: tuple[type, ...]) -> bool:
    try:
        return isinstance(ast.literal_eval(node), kinds)
    except (ValueError, TypeError, RecursionError):
        return False
