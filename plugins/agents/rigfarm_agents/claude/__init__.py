"""Claude, through Anthropic's Messages API. The SDK is imported when the first reply is asked for."""

import os
import re
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.model import validate
from rigfarm.protocols import Need, Respondent
from rigfarm_agents.claude.client import Client
from rigfarm_agents.claude.settings import KEY, Settings

INSTALL = "pip install 'rigfarm[claude]'"
WITHOUT = "give --agent files, through which any model or person can answer with no key"


class Claude:
    """Needs a key in the environment, which is never written anywhere."""

    name = "claude"

    def connect(self, settings: Mapping[str, str], folder: Path) -> Respondent:
        """Raises `InputError` without a key or the SDK, or for a bad setting."""
        key = os.environ.get(KEY, "").strip()
        if not key:
            raise InputError(f"--agent claude: {KEY} is not set. Set it, or {WITHOUT}.")
        # The HTTP library would quote such a key in its own complaint.
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError(f"--agent claude: {KEY} holds a space or an odd character. Set it again, or {WITHOUT}.")
        if not find_spec("anthropic"):
            raise InputError(f"--agent claude: the anthropic package is missing. Run `{INSTALL}`, or {WITHOUT}.")
        if any(key in text for text in (*settings, *settings.values())):
            raise InputError(f"--agent claude: settings are recorded, so the key belongs in {KEY} alone.")
        return Client(self.name, validate(Settings, dict(settings), "--agent claude"), key)

    def needs(self) -> list[Need]:
        """Whether the SDK and a key are there. The key is not tried."""
        installed, keyed = bool(find_spec("anthropic")), bool(os.environ.get(KEY, "").strip())
        return [
            Need("anthropic", installed, "installed" if installed else f"Run: {INSTALL}"),
            Need(KEY, keyed, "set" if keyed else f"Set it, or {WITHOUT}."),
        ]
