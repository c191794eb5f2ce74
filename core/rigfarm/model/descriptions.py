"""The docstrings of a model's fields.

Pydantic can read them as it makes each class, but that is a quarter of the time in which every process starts. Here
they are read when a schema or a brief asks for them.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

from pydantic import BaseModel


def field_descriptions(model: type[BaseModel]) -> dict[str, str]:
    """By field, for those that have one: its `description`, or else the docstring under its latest declaration."""
    found: dict[str, str] = {}
    for base in reversed(model.__mro__):
        if issubclass(base, BaseModel) and base is not BaseModel:
            written = _docstrings(base.__module__).get(base.__name__, {})
            found |= {name: written.get(name, "") for name in inspect.get_annotations(base)}
    chosen = {name: field.description or found.get(name) for name, field in model.model_fields.items()}
    return {name: text for name, text in chosen.items() if text}


@cache
def _docstrings(module: str) -> dict[str, dict[str, str]]:
    """By class and attribute. A module without source has none."""
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except (KeyError, OSError, TypeError):
        return {}
    return {node.name: _of_attributes(node) for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}


def _of_attributes(definition: ast.ClassDef) -> dict[str, str]:
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found
