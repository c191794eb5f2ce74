"""Libraries that grow by a file: every module of a package adds its kinds of object, predicate or skill."""

import functools
import importlib
import inspect
import operator
import pkgutil
from typing import Annotated, Any

from pydantic import Field

from rigfarm.model.data import Data


def import_all(package: str) -> None:
    """Import every module of a package, in the order of their names."""
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        importlib.import_module(f"{package}.{module.name}")


def kinds_of(base: type[Data], tag: str) -> list[type[Data]]:
    """The classes below `base` that have a value of their own for the field `tag`."""
    below = [each for child in base.__subclasses__() for each in (child, *kinds_of(child, tag))]
    return [each for each in dict.fromkeys(below) if tag in inspect.get_annotations(each)]


def any_of(base: type[Data], tag: str) -> Any:
    """The type of a field that holds any of those classes."""
    return Annotated[functools.reduce(operator.or_, kinds_of(base, tag)), Field(discriminator=tag)]
