"""What a guest does once it is confined. Each line in gets one line out, and the first names the job."""

import inspect
import json
import random
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rigfarm.errors import suggest
from rigfarm.expert.guest.terms import Building
from rigfarm.expert.messages import Snapshot
from rigfarm.expert.script import TOOLS, Script, explain, module_of
from rigfarm.model.objects.blueprints import Blueprint


def answers(lines: Iterator[bytes]) -> Iterator[str]:
    """The lines out."""
    match json.loads(next(lines, b"{}")):
        case {"job": "expert", "source": source, "skills": skills}:
            yield from _replies(Script(source, skills), lines)
        case {"job": "build", "name": name, "source": source, "arguments": arguments, "test": test}:
            yield _building(f"{TOOLS}/{name}.py", source, arguments, test).model_dump_json()


def _replies(script: Script, snapshots: Iterator[bytes]) -> Iterator[str]:
    for index, line in enumerate(snapshots):
        if index == 0:
            # An expert that draws at random still does the same in the same layout.
            random.seed(line)
            np.random.seed(zlib.crc32(line))
        yield script.reply(Snapshot.model_validate_json(line)).model_dump_json()


def _building(file_name: str, source: str, arguments: Mapping[str, Any], test: bool) -> Building:
    # A builder that draws at random must not look repeatable because guests begin alike.
    np.random.seed()
    try:
        module = module_of(source, file_name)
        parameters = inspect.signature(module.build).parameters
        for name in arguments:
            if name not in parameters:
                return Building(error=f'{file_name} takes no "{name}". {suggest(name, parameters)}')
        blueprint = module.build(**arguments)
        if not isinstance(blueprint, Blueprint):
            return Building(error=f"{file_name}: build() must return thing(...), and not a {type(blueprint).__name__}")
        if test:
            module.test()
        return Building(blueprint=blueprint)
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        return Building(error=explain(error, file_name))
