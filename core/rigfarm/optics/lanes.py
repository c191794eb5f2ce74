"""Sixteen numbers at once inside Numba kernels: LLVM's vector types, with Python's operators.

Numba's own vectoriser gives up on loops that look up textures or test depth. Here the vectors are explicit, and LLVM
maps them to whatever the processor has (AVX-512, AVX2, NEON). Lanes hold float32, int32 or truth values; a plain
number beside them is repeated, and integers beside floats are converted. Arrays are addressed as if they were flat,
and nothing checks their bounds.
"""

import operator
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, is_jitted, lower_builtin, models, register_model, type_callable

F = TypeVar("F", bound=Callable[..., Any])
Lanes = Any
COUNT = 16
TILE_X = np.arange(COUNT, dtype=np.float32) % 4
TILE_Y = np.arange(COUNT, dtype=np.float32) // 4
"""Where each lane is when the lanes are a tile of 4 x 4 pixels."""

# Kernels allocate nothing, so they can do without reference counts, which cost more than the arithmetic.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_I16, _I32, _I64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)


def _sources(names: dict[str, Any], found: set[str]) -> set[str]:
    """Add the files of the compiled functions that a module has imported, and of those that theirs have."""
    for value in names.values():
        if is_jitted(value) and (other := value.py_func.__globals__) is not names and other["__file__"] not in found:
            found.add(other["__file__"])
            _sources(other, found)
    return found


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own imports all of the compiler before it loads anything. Kernels call nothing of that."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the machine code on disk."""
    # Numba notices changes to the kernel's own file only, and names its cache after the function.
    sources = sorted(_sources(function.__globals__, {__file__}))
    function.__qualname__ += f"_{zlib.crc32(b''.join(Path(path).read_bytes() for path in sources)):08x}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _Cache(function)
    return cast(F, compiled)


def inline(function: F) -> F:
    """Compile a function into the kernels that call it. It may take and return lanes."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any, element: Any) -> None:
        self.scalar, self.llvm = scalar, ir.VectorType(element, COUNT)
        super().__init__(f"Lanes({scalar})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


_FLOATS = _Vector(types.float32, ir.FloatType())
_INTS = _Vector(types.int32, _I32)
_TRUTHS = _Vector(types.boolean, _I32)
"""All ones or all zeros. As single bits, LLVM would pack and unpack them at every use where vectors hold eight."""


def _common(*kinds: Any) -> _Vector:
    scalars = [getattr(kind, "scalar", kind) for kind in kinds]
    if any(isinstance(scalar, types.Float) for scalar in scalars):
        return _FLOATS
    return _INTS if any(isinstance(scalar, types.Integer) for scalar in scalars) else _TRUTHS


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(order)), list(order)))


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, COUNT), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, value, _I32(0)), [0] * COUNT)


def _convert(context: Any, builder: Any, value: Any, kind: Any, to: _Vector) -> Any:
    if not isinstance(kind, _Vector):
        return _repeat(builder, context.cast(builder, value, kind, to.scalar))
    if kind == _TRUTHS != to:
        value = builder.neg(value)
    return builder.sitofp(value, to.llvm) if to == _FLOATS != kind else value


def _call(builder: Any, name: str, returns: Any, *values: Any) -> Any:
    signature = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _opaque(builder: Any, vector: Any) -> Any:
    """The same bits, at no cost, with their origin hidden from the optimiser."""
    floats = builder.bitcast(vector, _FLOATS.llvm)
    return builder.bitcast(_call(builder, "llvm.arithmetic.fence.v16f32", floats.type, floats), vector.type)


def _bits(builder: Any, truths: Any) -> Any:
    return builder.icmp_signed("<", truths, ir.Constant(truths.type, None))


def _binary(functions: list[Any], emit: Callable[[Any, bool, Any, Any], Any], result: _Vector | None = None) -> None:
    def typer(a: Any, b: Any) -> _Vector | None:
        return (result or _common(a, b)) if isinstance(a, _Vector) or isinstance(b, _Vector) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to = _FLOATS if result == _FLOATS else _common(*signature.args)
        a, b = (_convert(context, builder, *pair, to) for pair in zip(values, signature.args, strict=True))
        return emit(builder, to == _FLOATS, a, b)

    for function in functions:
        type_callable(function)(lambda _: typer)
        for kinds in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
            lower_builtin(function, *kinds)(lower)


def _arithmetic(for_floats: str, for_ints: str) -> Callable[[Any, bool, Any, Any], Any]:
    def emit(builder: Any, floats: bool, a: Any, b: Any) -> Any:
        return getattr(builder, for_floats)(a, b, flags=["contract"]) if floats else getattr(builder, for_ints)(a, b)

    return emit


def _compare(builder: Any, floats: bool, symbol: str, a: Any, b: Any) -> Any:
    return (builder.fcmp_ordered if floats else builder.icmp_signed)(symbol, a, b)


def _comparison(symbol: str) -> Callable[[Any, bool, Any, Any], Any]:
    def emit(builder: Any, floats: bool, a: Any, b: Any) -> Any:
        return _opaque(builder, builder.sext(_compare(builder, floats, symbol, a, b), _TRUTHS.llvm))

    return emit


def _extreme(symbol: str) -> Callable[[Any, bool, Any, Any], Any]:
    return lambda builder, floats, a, b: builder.select(_compare(builder, floats, symbol, a, b), a, b)


def lesser(a: Lanes, b: Lanes) -> Lanes:
    """The smaller in each lane; `b` where `a` is not a number."""
    return np.fmin(a, b)


def greater(a: Lanes, b: Lanes) -> Lanes:
    """The larger in each lane; `b` where `a` is not a number."""
    return np.fmax(a, b)


_binary([operator.add, operator.iadd], _arithmetic("fadd", "add"))
_binary([operator.sub, operator.isub], _arithmetic("fsub", "sub"))
_binary([operator.mul, operator.imul], _arithmetic("fmul", "mul"))
_binary([operator.truediv], _arithmetic("fdiv", ""), _FLOATS)
_binary([operator.and_, operator.iand], _arithmetic("", "and_"))
_binary([operator.or_, operator.ior], _arithmetic("", "or_"))
_binary([operator.lshift], _arithmetic("", "shl"))
_binary([operator.rshift], _arithmetic("", "lshr"))
_binary([lesser], _extreme("<"))
_binary([greater], _extreme(">"))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _binary([getattr(operator, _name)], _comparison(_symbol), _TRUTHS)


def _primitive(define: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(define))


def _unary(result: Any, emit: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return _primitive(lambda _, a: (result(a), lambda _, builder, __, values: emit(builder, values[0])))


def _math(name: str) -> Callable[..., Any]:
    return _unary(_FLOATS, lambda builder, a: _call(builder, f"llvm.{name}.v16f32", a.type, a))


floor, ceil, sqrt, absolute = _math("floor"), _math("ceil"), _math("sqrt"), _math("fabs")
truncate = _unary(_INTS, lambda builder, a: builder.fptosi(a, _INTS.llvm))
float_bits = _unary(_INTS, lambda builder, a: builder.bitcast(a, _INTS.llvm))
bits_float = _unary(_FLOATS, lambda builder, a: builder.bitcast(a, _FLOATS.llvm))
which = _unary(types.int64, lambda builder, a: builder.zext(builder.bitcast(_bits(builder, a), _I16), _I64))
"""Truth values as the bits of one integer, which is zero if none is true."""
lowest_bit = _unary(types.int64, lambda builder, a: builder.cttz(a, ir.IntType(1)(1)))


@_primitive
def pick(_: Any, lanes: Any, index: Any) -> Any:
    """The number in one lane."""
    return lanes.scalar(lanes, types.intp), lambda _, builder, __, values: builder.extract_element(*values)


@_primitive
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, which hold floats."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        vector = values[0]
        for half in (8, 4, 2, 1):
            vector = builder.fadd(
                _shuffle(builder, vector, range(half)), _shuffle(builder, vector, range(half, 2 * half))
            )
        return builder.extract_element(vector, _I32(0))

    return types.float32(lanes), emit


@_primitive
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""
    to = _common(value)
    return to(value), lambda context, builder, _, values: _convert(context, builder, values[0], value, to)


@_primitive
def where(_: Any, test: Any, a: Any, b: Any) -> Any:
    """`a` in the lanes where `test` holds, else `b`."""
    to = _common(a, b)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        chosen = _convert(context, builder, values[1], a, to), _convert(context, builder, values[2], b, to)
        return builder.select(_bits(builder, values[0]), *chosen)

    return to(test, a, b), emit


def _address(context: Any, builder: Any, array: Any, values: Any) -> Any:
    return builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])


def _write(builder: Any, vector: Any, address: Any) -> None:
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)


@_primitive
def load(_: Any, array: Any, index: Any) -> Any:
    """Sixteen elements of a float32 or int32 array, from a flat index on."""
    to = _common(array.dtype)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(builder.bitcast(_address(context, builder, array, values), to.llvm.as_pointer()), align=1)

    return to(array, types.intp), emit


@_primitive
def repeat(_: Any, array: Any, index: Any) -> Any:
    """The element at a flat index, in every lane."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _repeat(builder, builder.load(_address(context, builder, array, values)))

    return _common(array.dtype)(array, types.intp), emit


@_primitive
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        # Otherwise a choice between old and new becomes a masked store, which is very slow on AMD processors.
        _write(builder, _opaque(builder, values[2]), _address(context, builder, array, values))

    return types.void(array, types.intp, lanes), emit


@_primitive
def store_tile(_: Any, array: Any, index: Any, stride: Any, lanes: Any) -> Any:
    """Write lanes as four rows of four elements, `stride` elements apart."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, array, values)
        for row in range(4):
            _write(builder, _shuffle(builder, values[3], range(4 * row, 4 * row + 4)), address)
            address = builder.gep(address, [values[2]])

    return types.void(array, types.intp, types.intp, lanes), emit


@_primitive
def gather(_: Any, array: Any, start: Any, indices: Any) -> Any:
    """The 32 bits at `start + indices` (none negative). Of 16-bit elements, two neighbours, the first lowest."""
    to = _common(array.dtype)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        base, result = _address(context, builder, array, values), ir.Constant(to.llvm, ir.Undefined)
        # Plain loads, with the indices taken two at a time, beat the processors' gather instructions.
        pairs = builder.bitcast(_opaque(builder, values[2]), ir.VectorType(_I64, COUNT // 2))
        for lane in range(COUNT):
            pair = builder.extract_element(pairs, _I32(lane // 2))
            index = builder.lshr(pair, _I64(32)) if lane % 2 else builder.and_(pair, _I64(0xFFFFFFFF))
            address = builder.bitcast(builder.gep(base, [index]), to.llvm.element.as_pointer())
            result = builder.insert_element(result, builder.load(address, align=1), _I32(lane))
        return result

    return to(array, types.intp, indices), emit


@inline
def clamp(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """`value` held between two bounds; `low` where it is not a number."""
    return lesser(greater(value, low), high)


@inline
def inverse_sqrt(value: Lanes) -> Lanes:
    """One over the square root to within 0.07%, several times faster than the exact one."""
    guess = bits_float(0x5F1FFFF9 - (float_bits(value) >> 1))
    return guess * (1.6819139 - 0.70395225 * value * guess * guess)
