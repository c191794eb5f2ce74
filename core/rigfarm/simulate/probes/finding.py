"""What a probe gives back."""

from typing import NamedTuple


class Finding(NamedTuple):
    """What was measured, and for a failure what to change."""

    passed: bool
    detail: str
    remedy: str = ""
