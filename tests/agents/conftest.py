import os

import numpy as np
import pytest

from messages_api import KEY
from rigfarm.model import Conversation, Data, ImagePart, Message, TextPart, Tool


class Measure(Data):
    """Measure an object."""

    thing: str
    times: int = 1


@pytest.fixture
def question():
    parts = TextPart(text="How wide is the café's cup?"), ImagePart.of(np.full((8, 8, 3), 200, np.uint8))
    tools = (Tool.of("measure", Measure),)
    return Conversation(system="Be exact.", messages=(Message(role="user", parts=parts),), tools=tools)


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """No test sees the user's key, address or proxy."""
    for name in list(os.environ):
        if name.startswith("ANTHROPIC_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
