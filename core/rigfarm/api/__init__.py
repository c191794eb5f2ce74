"""Rigfarm from Python. Each command of `rigfarm` is a call of one function here.

Bad input raises `InputError`, and work that cannot be done raises `RigfarmError`. Work that only falls short says so
in its result. Notices go to the `rigfarm` logger. Importing this module is quick: each function loads what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from rigfarm.api.arguments import Where, installed
from rigfarm.api.authoring import author
from rigfarm.api.calibrating import calibrate
from rigfarm.api.comparing import compare
from rigfarm.api.converting import ConvertResult, convert
from rigfarm.api.costing import cost
from rigfarm.api.exporting import export
from rigfarm.api.farming import render, run, verify
from rigfarm.api.making import make
from rigfarm.api.requests import answer_request, read_request, wait_for_requests
from rigfarm.api.rigs import check_rig, fetch_meshes, new_rig, rig_schema
from rigfarm.api.tools import ToolInfo, add_tool, equip_task, list_tools, remove_tool
from rigfarm.errors import InputError, RigfarmError
from rigfarm.farm.comparison.results import Compared, Comparison
from rigfarm.farm.cost.results import CostItem, CostReport, Costs
from rigfarm.farm.results import EpisodeVerdict, ExportResult, Progress, RunResult, VerifyResult
from rigfarm.installation import Check, Diagnosis, Listing

if TYPE_CHECKING:
    from rigfarm.author.authoring import Authored
    from rigfarm.author.rig_check import RigCheck
    from rigfarm.author.rig_draft import RigDraft
    from rigfarm.ground import Calibration

_SLOW_TO_IMPORT = {
    "Authored": "rigfarm.author.authoring",
    "Calibration": "rigfarm.ground",
    "RigCheck": "rigfarm.author.rig_check",
    "RigDraft": "rigfarm.author.rig_draft",
}

__all__ = [
    "Authored",
    "Calibration",
    "Check",
    "Compared",
    "Comparison",
    "ConvertResult",
    "CostItem",
    "CostReport",
    "Costs",
    "Diagnosis",
    "EpisodeVerdict",
    "ExportResult",
    "InputError",
    "Listing",
    "Progress",
    "RigCheck",
    "RigDraft",
    "RigfarmError",
    "RunResult",
    "ToolInfo",
    "VerifyResult",
    "Where",
    "add_tool",
    "answer_request",
    "author",
    "calibrate",
    "check_rig",
    "compare",
    "convert",
    "cost",
    "doctor",
    "equip_task",
    "export",
    "fetch_meshes",
    "list_installed",
    "list_tools",
    "make",
    "new_rig",
    "read_request",
    "remove_tool",
    "render",
    "rig_schema",
    "run",
    "verify",
    "wait_for_requests",
]


def list_installed() -> Listing:
    """The names that the installed plugins offer."""
    return Listing.of(installed())


def doctor() -> Diagnosis:
    """Try what Rigfarm and its plugins need from this machine. It touches no network."""
    return Diagnosis.of(installed)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> type:
        if name not in _SLOW_TO_IMPORT:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_SLOW_TO_IMPORT[name]), name)
