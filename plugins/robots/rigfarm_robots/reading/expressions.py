"""Xacro's `${...}`: a small part of Python, worked out from its syntax tree. Nothing is handed to `eval`."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rigfarm.errors import InputError

MAX_SIZE = 100_000
"""Characters and items in one value."""
MAX_INTEGER = 2**63

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, whole: item in whole,
    ast.NotIn: lambda item, whole: item not in whole,
}
_TEXT_METHODS = ("split", "strip", "lstrip", "rstrip", "lower", "upper", "startswith", "endswith", "find")
_METHODS: dict[type, dict[str, Callable[..., Any]]] = {
    str: {name: getattr(str, name) for name in _TEXT_METHODS},
    dict: {"get": dict.get, "keys": list, "values": lambda table: list(table.values())},
}
_MATH = (
    *("pi", "e", "tau", "inf", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
    *("sqrt", "pow", "exp", "log", "log10", "hypot", "radians", "degrees", "floor", "ceil", "fabs", "fmod", "copysign"),
)


@dataclass(frozen=True)
class Function:
    """The only kind of value that an expression may call."""

    run: Callable[..., Any]


def standard_names() -> dict[str, Any]:
    """The constants and functions that every expression may use, bare or after `math.` and `python.`."""
    maths = {name: Function(each) if callable(each := getattr(math, name)) else each for name in _MATH}
    python = {each.__name__: Function(each) for each in (abs, min, max, len, int, float, str, bool, list, dict)}
    python["round"] = Function(lambda number, digits=None: round(float(number), digits))
    return maths | python | {"math": maths, "python": python}


def evaluate(expression: str, names: Mapping[str, Any], tick: Callable[[], None] = lambda: None) -> Any:
    """An expression's value. Dots and brackets look into lists and tables, never into Python's objects.

    `tick` is called before each step, and raises to stop.
    """
    try:
        return _Evaluator(names, tick).value(ast.parse(re.sub(r"\s", " ", expression).strip(), mode="eval").body)
    except (ArithmeticError, LookupError, TypeError, ValueError, SyntaxError, MemoryError) as error:
        raise InputError(f"no {error}." if isinstance(error, KeyError) else f"{error}.") from error


def check_size(value: Any, parts: Callable[[Any], Any] | None = None) -> None:
    """Refuse a value that is too large once its shared parts are written out. `parts` opens other containers."""
    pending, size = [value], 0
    while pending:
        each = pending.pop()
        each = parts(each) if parts else each
        size += 1 + (len(each) if isinstance(each, str | list | tuple | dict) else 0)
        if size > MAX_SIZE or (isinstance(each, int) and abs(each) > MAX_INTEGER):
            raise InputError(f"a value is beyond the limit of {MAX_SIZE} characters or items, or of 2^63.")
        if isinstance(each, list | tuple | dict):
            pending += each.items() if isinstance(each, dict) else each


class _Evaluator:
    def __init__(self, names: Mapping[str, Any], tick: Callable[[], None]) -> None:
        self._names, self._tick = names, tick

    def value(self, node: ast.expr) -> Any:
        self._tick()
        match node:
            case ast.Name(id=name):
                return self._names[name]
            case ast.Attribute(value=whole, attr=key) if isinstance(table := self.value(whole), dict):
                return table[key]
            case ast.Subscript(value=whole, slice=ast.Slice(lower=lower, upper=upper, step=step)):
                return self.value(whole)[slice(*(end and self.value(end) for end in (lower, upper, step)))]
            case ast.Subscript(value=whole, slice=index):
                return self.value(whole)[self.value(index)]
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self.value(body if self.value(test) else otherwise)
            case ast.BoolOp(op=kind, values=[*firsts, last]):
                for value in map(self.value, firsts):
                    if bool(value) == isinstance(kind, ast.Or):
                        return value
                return self.value(last)
            case ast.Compare():
                return all(self._comparisons(node))
        check_size(made := self._made(node))
        return made

    def _made(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=str() | int() | float() | None as constant):
                return constant
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return self._all(items)
            case ast.Dict(keys=keys, values=values) if None not in keys:
                return dict(zip(self._all([key for key in keys if key]), self._all(values), strict=True))
            case ast.UnaryOp(op=kind, operand=operand) if type(kind) in _OPERATORS:
                return _OPERATORS[type(kind)](self.value(operand))
            case ast.BinOp(left=left, op=kind, right=right) if type(kind) in _OPERATORS:
                operands = self._all([left, right])
                # Repeating or formatting text would take its memory before its size could be checked.
                if not isinstance(kind, ast.Add) and not all(isinstance(each, int | float) for each in operands):
                    raise InputError(f"`{ast.unparse(node):.60}` needs two numbers.")
                return _OPERATORS[type(kind)](*operands)
            case ast.Call(func=function, args=arguments, keywords=keywords) if all(each.arg for each in keywords):
                named = zip((str(k.arg) for k in keywords), self._all([k.value for k in keywords]), strict=True)
                return self._callee(function)(*self._all(arguments), **dict(named))
        raise InputError(f"`{ast.unparse(node):.60}` is not among what a description may evaluate.")

    def _all(self, nodes: list[ast.expr]) -> list[Any]:
        values = []
        for node in nodes:
            values.append(self.value(node))
            # Checked at each doubling, so that a long list of large values stops early.
            if len(values) > 2 and len(values).bit_count() == 1:
                check_size(values)
        return values

    def _comparisons(self, node: ast.Compare) -> Iterator[bool]:
        left = self.value(node.left)
        for kind, right in zip(node.ops, map(self.value, node.comparators), strict=True):
            yield _OPERATORS[type(kind)](left, right)
            left = right

    def _callee(self, node: ast.expr) -> Callable[..., Any]:
        if isinstance(node, ast.Attribute):
            owner = self.value(node.value)
            if method := _METHODS.get(type(owner), {}).get(node.attr):
                return lambda *arguments: method(owner, *arguments)
            function = owner[node.attr] if isinstance(owner, dict) else None
        else:
            function = self.value(node)
        if not isinstance(function, Function):
            raise InputError(f"`{ast.unparse(node):.60}` is not among the functions that a description may call.")
        return function.run
