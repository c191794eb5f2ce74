import os

import pytest

from messages_api import KEY
from rigfarm.author.certify import freezing, held_out
from rigfarm.author.harness import journal
from sandbox.conftest import confined, own_library  # noqa: F401


@pytest.fixture(autouse=True)
def apart(monkeypatch, confined):  # noqa: F811
    """No test sees the user's key, address, proxy or tools, and held-out layouts are the same in every run."""
    for name in list(os.environ):
        if name.startswith("ANTHROPIC_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(journal.secrets, "randbits", lambda _: 7)


@pytest.fixture
def keyed(monkeypatch, apart):
    pytest.importorskip("anthropic")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr("rigfarm_agents.claude.client.sleep", lambda _: None)


@pytest.fixture
def few_layouts(monkeypatch):
    monkeypatch.setattr(held_out, "LAYOUTS", 1)
    monkeypatch.setattr(held_out, "NEEDED", 1)
    monkeypatch.setattr(freezing, "IDLE_LAYOUTS", 2)
    monkeypatch.setattr(freezing, "MOST_FUMBLED", 0)
