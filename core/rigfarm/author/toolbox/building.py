"""Running a builder, which happens only in the sandbox."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from rigfarm.errors import InputError
from rigfarm.expert.guest.terms import Building
from rigfarm.expert.messages import tame
from rigfarm.expert.script import TOOLS
from rigfarm.model.objects.blueprints import Blueprint
from rigfarm.simulate.sandbox import Guest, Stopped, require_sandbox


class BuilderFailed(InputError):
    """The builder's fault, and not the machine's."""


def build(name: str, source: str, arguments: Mapping[str, Any], *, sandbox: bool, test: bool = False) -> Blueprint:
    """What `build(**arguments)` returns, in a new process. With `test`, the file's own test must pass too."""
    job = {"job": "build", "name": name, "source": source, "arguments": arguments, "test": test}
    with Guest(require_sandbox() if sandbox else "none") as guest:
        try:
            answer = Building.model_validate_json(guest.ask(json.dumps(job)))
        except Stopped as error:
            answer = Building(error=f"{TOOLS}/{name}.py {error}")
        except ValidationError:
            answer = Building()
    if answer.blueprint is None:
        fault = tame(answer.error or f"{TOOLS}/{name}.py sent something that is no object").rstrip(".")
        raise BuilderFailed(f"{fault}." + (f" It printed: {guest.printed.strip()}" if guest.printed else ""))
    return answer.blueprint
