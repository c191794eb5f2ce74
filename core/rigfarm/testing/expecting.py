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
    near = np.size(found) and (np.abs(np.subtract(found, wanted)) <= tolerance).all()
    expect(near, f"{what}: found {np.round(found, 5)}, and expected {np.round(wanted, 5)} within {tolerance:g}")
