"""What the two sides of the sandbox agree on."""

from typing import Literal

from rigfarm.model import Data
from rigfarm.model.objects.blueprints import Blueprint

Method = Literal["landlock", "bubblewrap", "seccomp", "none"]
"""How files are hidden. All but the last deny the network, processes and signals with the same seccomp filter."""

OUT_OF_MEMORY = 77
"""The exit status of a guest that has used up its memory."""


class Limits(Data):
    """For one episode, or one run of a builder."""

    cpu_seconds: int = 5
    waiting_seconds: float = 45.0
    """How long the host waits in all. Only a guest that blocks meets this before it meets `cpu_seconds`."""
    memory_bytes: int = 512 << 20
    """Beyond what the libraries take."""
    scratch_bytes: int = 16 << 20
    scratch_files: int = 64
    message_bytes: int = 1 << 20
    printed_characters: int = 4000


class Order(Data):
    """Asks the warden for a guest."""

    method: Method
    limits: Limits


class Ending(Data):
    """How a guest ended."""

    status: int
    """Negative for a signal."""
    cpu_seconds: float
    crowded: bool
    """Whether it was killed for what it wrote in its scratch folder."""


class Building(Data):
    """A builder's answer."""

    blueprint: Blueprint | None = None
    error: str | None = None
