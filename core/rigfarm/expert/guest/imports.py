"""What a guest may import. It can open no module's file, so these are loaded before it is confined."""

import importlib
import sys
from contextlib import suppress

_STANDARD = """
    abc array bisect cmath collections.abc colorsys contextlib copy dataclasses datetime decimal enum fractions
    functools hashlib heapq io itertools json logging math numbers operator os pathlib pprint random re statistics
    string struct tempfile textwrap time traceback types typing unicodedata warnings __future__
    encodings.ascii encodings.latin_1 encodings.idna
"""
_NUMERIC = (
    "numpy.fft numpy.linalg numpy.ma numpy.polynomial numpy.random numpy.rec numpy.typing scipy.spatial.transform"
)
OFFERED = "the common modules of the standard library, numpy, scipy.spatial and rigfarm.expert"


def preload() -> None:
    """Import all that is offered."""
    for name in (*_STANDARD.split(), *_NUMERIC.split(), "rigfarm.expert.shapes"):
        # A Python may have been built without one.
        with suppress(ImportError):
            importlib.import_module(name)


def refuse_the_rest() -> None:
    """Have any other import fail with a sentence. It is the kernel that enforces this."""
    sys.meta_path[:] = [_Refusal()]


class _Refusal:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        raise ModuleNotFoundError(f'"{name}" cannot be imported in the sandbox, which has {OFFERED}', name=name)
