"""Oversized input is refused by name, under a cap on memory."""

import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set from /proc")
@pytest.mark.slow
def test_every_reader_refuses_what_is_beyond_its_limit(tmp_path, registry):
    from inputs.oversized import cases, refusal

    messages = {name: refusal(read, path) for name, read, path in cases(tmp_path, registry)}
    assert not {name: text for name, text in messages.items() if text.startswith(("ACCEPTED", "CRASHED"))}
    assert len(messages) > 40 and max(map(len, messages.values())) < 600
