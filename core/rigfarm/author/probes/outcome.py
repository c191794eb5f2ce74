"""What a probe gives."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Probe:
    """One trial."""

    name: str
    passed: bool
    detail: str
    """What was measured. For a failure, also the field of the rig file to change."""


@dataclass(frozen=True)
class Finding:
    """What a probe found on one arm or camera."""

    passed: bool
    measured: str
    remedy: str


def summed_up(name: str, findings: Iterable[Finding]) -> Probe:
    """A probe passes if all its findings do. Of one that fails, only the failures are told."""
    found = list(findings)
    failures = [f"{each.measured}. {each.remedy}" for each in found if not each.passed]
    return Probe(name, not failures, " ".join(failures) or "; ".join(each.measured for each in found) + ".")
