"""Behaviour that is fitted to a recording comes back out of the simulator."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from episodes import causes, run, task_named
from recordings import LAG, take
from rigfarm.ground.behaviour import fit_behaviour
from rigfarm.model import Behaviour, Log, RecordedCamera, decode


def recorded(state, action, rig):
    cameras = {"top": RecordedCamera(images=[])}
    return decode(Log(path=Path(), state=state.astype(float), action=action, cameras=cameras, fps=30), rig)


@pytest.mark.parametrize("frames", [1.2, 4.5])
def test_an_episode_shows_the_behaviour_that_it_was_given(frames, piper_dual):
    arms = ("left", "right")
    given = Behaviour(
        delay=frames / 30, opening=dict.fromkeys(arms, 0.07), squeeze=dict.fromkeys(arms, 0.02), tempo=0.8
    )
    rig, task = given.applied(piper_dual), task_named("place-block")
    assert given.applied(rig) == rig
    execution = run(task, rig)
    assert not causes(task, execution)
    found = fit_behaviour([recorded(execution.rollout.state, execution.rollout.action, rig)], piper_dual)
    assert found.delay * 30 == pytest.approx(frames, abs=0.3)
    assert found.tempo == pytest.approx(0.8, abs=0.15)
    (used,) = found.opening
    assert (found.opening[used], found.squeeze[used]) == pytest.approx((0.07, 0.02), abs=0.003)
    assert not found.shuts and sum(each.label == "unknown" for each in found.provenance.values()) == 2


def test_sag_and_noise_are_no_delay(piper_dual):
    truth = take(150)
    state = truth.state + np.random.default_rng(0).normal(0, 0.002, truth.state.shape) + np.resize([0.05] * 6 + [0], 14)
    assert fit_behaviour([recorded(state, truth.action, piper_dual)], piper_dual).delay * 30 == pytest.approx(
        LAG, abs=0.1
    )


def test_what_a_recording_does_not_show_stays_the_rigs(piper_dual):
    still = np.tile(take().state[:1], (90, 1))
    stills = replace(recorded(take().state[:1], None, piper_dual), fps=None)
    for recording in (recorded(still, None, piper_dual), recorded(still, still + 0.001, piper_dual), stills):
        found = fit_behaviour([recording], piper_dual)
        assert found.applied(piper_dual) == piper_dual
        assert all(each.label == "unknown" and "Record" in each.note for each in found.provenance.values())
