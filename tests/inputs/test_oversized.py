"""Oversized input is refused by name, under a cap on memory."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set from /proc")
def test_every_reader_refuses_what_is_beyond_its_limit(tmp_path):
    path = os.pathsep.join([str(HERE.parent), *sys.path])
    done = subprocess.run(
        [sys.executable, HERE / "oversized.py", tmp_path], env=os.environ | {"PYTHONPATH": path}, stdout=subprocess.PIPE
    )
    messages = {name: message for name, _, message in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 0 and len(messages) > 40
    wrong = {name: text for name, text in messages.items() if text.startswith(("ACCEPTED", "CRASHED"))}
    assert not wrong and max(map(len, messages.values())) < 400
