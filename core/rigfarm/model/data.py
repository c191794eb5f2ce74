"""The base of everything that is stored, and the array types that it speaks in."""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, StringConstraints
from pydantic_core import CoreSchema

from rigfarm.model.descriptions import field_descriptions

Array = NDArray[Any]
Floats = NDArray[np.float64]
Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Vec4 = tuple[float, float, float, float]
Mat3 = tuple[Vec3, Vec3, Vec3]
Mat4 = tuple[Vec4, Vec4, Vec4, Vec4]

Name = Annotated[str, StringConstraints(pattern=r"^\w[\w\-. ]{0,63}$")]
"""A name that users choose. It ends up in file names and dataset keys, so it holds no separator."""


class Data(BaseModel):
    """Immutable, JSON-serialisable data that refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, description in field_descriptions(cls).items():
            if (key := cls.model_fields[name].alias or name) in properties:
                properties[key]["description"] = description
        return schema

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | changes)

    def digest(self, fields: Iterable[str] | None = None) -> str:
        """A hash of the content, or of some fields, assets included.

        What is `None` is left out, so that stored hashes outlive a release that adds an optional field.
        """
        text = self.model_dump_json(include=None if fields is None else set(fields), exclude_none=True)
        return hashlib.sha256(text.encode()).hexdigest()
