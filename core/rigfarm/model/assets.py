"""Meshes and images: arrays in memory, and a hash wherever they are written as JSON."""

import dataclasses
import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from pydantic import SerializationInfo, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from rigfarm.model.archives import read_arrays
from rigfarm.model.data import Array, Data

D = TypeVar("D", bound=Data)


@dataclass(frozen=True, eq=False, repr=False)
class Asset:
    """Arrays that are identified by their content, and must not be written to."""

    def _arrays(self) -> dict[str, Array]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {name: array for name, array in fields.items() if array is not None}

    def _cast(self, **dtypes: type) -> None:
        for name, array in self._arrays().items():
            object.__setattr__(self, name, np.ascontiguousarray(array, dtype=dtypes[name]))

    @cached_property
    def digest(self) -> str:
        """The hash that stands for this asset in JSON."""
        state = hashlib.sha256()
        for name, array in self._arrays().items():
            state.update(f"{name}{array.shape}".encode())
            state.update(array.tobytes())
        return state.hexdigest()[:32]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Asset) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.digest})"

    def to_bytes(self) -> bytes:
        """The content of an `.npz` file."""
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **self._arrays())
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """The inverse of `to_bytes`."""
        try:
            return cls(**read_arrays(content))
        except (TypeError, KeyError):
            raise ValueError(f"its arrays are not those of a {cls.__name__}") from None

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        def validate(value: Any, info: ValidationInfo) -> Asset:
            if isinstance(value, cls):
                return value
            if not (isinstance(value, str) and value.isalnum() and info.context):
                raise ValueError(f"expected a {cls.__name__}")
            loaded = info.context["loaded"]
            if value not in loaded:
                found = info.context["read"](value)
                loaded[value] = found if isinstance(found, cls) else cls.from_bytes(found)
            if loaded[value].digest != value:
                raise ValueError(f"asset {value} is damaged")
            return loaded[value]

        def serialise(asset: Asset, info: SerializationInfo) -> str:
            if info.context is not None:
                info.context[asset.digest] = asset
            return asset.digest

        return core_schema.with_info_plain_validator_function(
            validate, serialization=core_schema.plain_serializer_function_ser_schema(serialise, info_arg=True)
        )


@dataclass(frozen=True, eq=False, repr=False)
class Mesh(Asset):
    """Triangles, counter-clockwise seen from outside."""

    vertices: Array
    """N x 3, metres."""
    faces: Array
    """M x 3."""
    normals: Array | None = None
    """N x 3. Without them a renderer smooths the surface, except across sharp edges."""
    uv: Array | None = None
    """N x 2, with (0, 0) at the top left of the material's texture, which repeats."""

    def __post_init__(self) -> None:
        self._cast(vertices=np.float32, faces=np.int32, normals=np.float32, uv=np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class Image(Asset):
    """A texture or a photograph."""

    pixels: Array
    """H x W x 3, 8-bit sRGB."""

    def __post_init__(self) -> None:
        self._cast(pixels=np.uint8)


def pack(data: Data) -> tuple[str, dict[str, Asset]]:
    """The JSON of `data`, and the assets that it names by hash."""
    assets: dict[str, Asset] = {}
    return data.model_dump_json(context=assets), assets


def unpack(kind: type[D], text: str | bytes, read: Callable[[str], bytes | Asset]) -> D:
    """The inverse of `pack`. `read` gives the asset with a hash, or its bytes."""
    return kind.model_validate_json(text, context={"read": read, "loaded": {}})
