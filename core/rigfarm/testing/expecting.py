"""Checks that say what was wrong. pytest explains no `assert` in an installed package."""

import numpy as np
from numpy.typing import ArrayLike


def expect(holds: object, complaint: str) -> None:
    """Fail the test unless something holds."""
    __tracebackhide__ = True
    if not holds:
        raise AssertionError(complaint)


def expect_near(found: ArrayLike, wanted: ArrayLike, tolerance: float, what: str) -> None:
    """Fail the test unless every number is within a tolerance."""
    __tracebackhide__ = True
    ours, theirs = np.asarray(wanted, dtype=float), np.asarray(found, dtype=float)
    near = theirs.size and (np.abs(theirs - ours) <= tolerance).all()
    expect(near, f"{what}: found {theirs.round(5)}, and expected {ours.round(5)} within {tolerance:g}")
