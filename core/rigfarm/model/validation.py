"""Checking what was read against a model, with errors that name the field."""

import re
import reprlib
import typing
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rigfarm.errors import InputError, suggest

M = TypeVar("M", bound=BaseModel)

MOST_FINDINGS = 100_000
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def validate(kind: type[M], content: Any, origin: Path | str) -> M:
    """Check what was read from `origin` against a model."""
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{origin}: {fault_in(kind, error)}") from None


def fault_in(kind: type[BaseModel], error: ValidationError) -> str:
    """The one finding of a validation that is the cause of the others, as the end of a message."""
    if error.error_count() > MOST_FINDINGS:
        return f"{error.error_count():,} of its values are wrong. Is it the right file?"
    findings = error.errors(include_url=False)
    for each in findings:
        if each["loc"][-1:] == ("version",) and each["type"] == "literal_error" and _is_later(each):
            known = f"this one reads version {each['ctx']['expected']}"
            return f"version: {each['input']} is from a later Rigfarm, and {known}. Upgrade Rigfarm."
    # A misspelt key also shows up as a missing one; the misspelling is the cause.
    first = min(findings, key=lambda each: each["type"] != "extra_forbidden")
    field = ".".join(f"{part!s:.80}" for part in first["loc"])
    return f"{field + ': ' if field else ''}{_explain(kind, first)}"


def _is_later(finding: ErrorDetails) -> bool:
    known = map(int, re.findall("[0-9]+", finding["ctx"]["expected"]))
    return type(finding["input"]) is int and finding["input"] > max(known, default=finding["input"])


def _explain(kind: type[BaseModel], error: ErrorDetails) -> str:
    context = error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return f"no such key. {suggest(str(error['loc'][-1]), _keys_at(kind, error['loc'][:-1]))}"
        case "missing":
            return "missing."
        case "union_tag_invalid":
            tags = context["expected_tags"].replace("'", "").split(", ")
            return f'no {context["discriminator"].strip(chr(39))} "{context["tag"]}". {suggest(context["tag"], tags)}'
        case "value_error":
            return f"{str(context['error']).rstrip('.')}."
        case "literal_error" if str(error["input"]) == context["expected"]:
            return f"write {context['expected']} without quotes."
        case "float_parsing" | "int_parsing" if set(str(error["input"])) & set(";,"):
            return f"{error['input']!r:.80} is no number. Write decimal points, and commas in a list: [0.5, 1]."
        case "string_pattern_mismatch":
            return f"{error['input']!r:.80} is no name: use up to 64 letters, digits, spaces, _, - and dots."
    return f"{error['msg'][0].lower()}{error['msg'][1:]} (got {_SHORT.repr(error['input']):.80})."


def _models_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in typing.get_args(annotation) for model in _models_in(argument)]


def _keys_at(kind: type[BaseModel], location: Sequence[int | str]) -> list[str]:
    """The keys of the model at a location. Parts that name no field or union tag are indices or users' own names."""
    models = [kind]
    for part in location:
        tagged = [m for m in models if any(field.default == part for field in m.model_fields.values())]
        fields = [m.model_fields[part] for m in models if isinstance(part, str) and part in m.model_fields]
        inner = [model for field in fields for model in _models_in(field.annotation)]
        models = (tagged if len(models) > 1 else []) or inner or models
    return list(dict.fromkeys(name for model in models for name in model.model_fields))
