from hypothesis import given
from hypothesis import strategies as st

from rigfarm.farm.schedule import MOST_HELD_BYTES, Schedule, State

FATES = st.lists(st.sampled_from(["good", "bad physics", "bad film"]), max_size=30)


@given(FATES, st.integers(1, 8), st.integers(1, 5), st.randoms())
def test_episodes_are_the_first_n_admitted_whichever_work_ends_first(fates, wanted, workers, chance):
    fates = fates + ["good"] * 100
    schedule, running, filmed, written = Schedule(0, wanted, workers), [], [], []
    while schedule.wanted:
        while len(running) < workers and (work := schedule.start()):
            running.append(work)
        stage, index = running.pop(chance.randrange(len(running)))
        if stage == "attempt":
            schedule.report(index, State.FAILED if fates[index] == "bad physics" else State.ACCEPTED)
        else:
            filmed.append(index)
            schedule.report(index, State.PASSED if fates[index] == "good" else State.FAILED)
        written += iter(schedule.settle, None)
    last = [index for index, fate in enumerate(fates) if fate == "good"][wanted - 1]
    assert written == list(range(last + 1))
    assert sorted(filmed) == [index for index in written if fates[index] != "bad physics"]


def test_one_slow_attempt_does_not_fill_memory():
    schedule, started = Schedule(0, 1000, 2), 0
    schedule.start()
    while work := schedule.start():
        schedule.report(work[1], State.PASSED)
        started += 1
    assert 2 <= started < 20


def test_with_memory_full_only_what_is_begun_goes_on():
    schedule = Schedule(0, 1000, 256)
    schedule.start()
    assert schedule.start(MOST_HELD_BYTES) is None
    schedule.report(0, State.ACCEPTED)
    assert schedule.start(MOST_HELD_BYTES) == ("film", 0)
