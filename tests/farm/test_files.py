"""The ledger and the wire, without workers."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigfarm.errors import InputError
from rigfarm.farm.ledger import Ledger, Tally
from rigfarm.farm.making import Making
from rigfarm.farm.records import Attempt
from rigfarm.farm.wire import Parcel, receive, send
from rigfarm.locks import locked
from rigfarm.model import Failure


def attempt(index, cause=None):
    failures = [Failure(cause=cause, detail="line\nbreak \u2028 é")] if cause else []
    return Attempt(index=index, seed=index, seconds={}, layout={}).judged({"judge": failures})


def test_a_ledger_that_is_cut_anywhere_keeps_its_whole_lines(tmp_path):
    ledger, records = Ledger(tmp_path / "attempts.jsonl"), [attempt(0, "dropped"), attempt(1)]
    for record in records:
        ledger.append(record)
    whole = ledger.path.read_bytes()
    for length in range(len(whole)):
        ledger.path.write_bytes(whole[:length])
        ledger.mend()
        for record in records[ledger.tally().attempts :]:
            ledger.append(record)
        assert ledger.path.read_bytes() == whole


def test_a_damaged_line_is_named(tmp_path):
    ledger = Ledger(tmp_path / "attempts.jsonl")
    for index in (0, 2):
        ledger.append(attempt(index))
    with pytest.raises(InputError, match="line 2 is not the record of attempt 1"):
        ledger.tally()


@pytest.mark.parametrize(("history", "patience"), [([], 20), ([None] * 50, 20), ((["miss"] * 9 + [None]) * 5, 120)])
def test_a_low_yield_earns_more_patience(history, patience):
    tally = Tally()
    for index, cause in enumerate(history):
        tally.add(attempt(index, cause))
    while not tally.hopeless:
        tally.add(attempt(tally.attempts, "miss"))
    assert tally.streak == patience


@given(st.dictionaries(st.text(), st.text() | st.integers()), st.dictionaries(st.text(), st.binary()), st.data())
def test_a_parcel_arrives_whole_or_not_at_all(header, files, data):
    pipe = io.BytesIO()
    send(pipe, Parcel(header, files))
    sent = pipe.getvalue()
    assert receive(io.BytesIO(sent)) == Parcel(header, files)
    with pytest.raises(EOFError):
        receive(io.BytesIO(sent[: data.draw(st.integers(0, len(sent) - 1))]))


def test_make_resumes_over_a_killed_calibration_but_not_beside_a_running_one(tmp_path):
    making = Making(recording="a/b", rig="0", source=None, episodes=(), request="stack")
    making.claim(tmp_path)
    (tmp_path / ".scene-0123456789ab.partial").mkdir()
    assert not making.claim(tmp_path)
    with locked(tmp_path), pytest.raises(InputError, match="in use by another run"):
        making.but(request="fold").claim(tmp_path)
    assert "stack" in (tmp_path / "make.json").read_text()
