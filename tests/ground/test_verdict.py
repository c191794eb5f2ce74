"""Which evidence makes a fixed camera good, and what the user is told where it does not."""

from dataclasses import replace

import numpy as np
import pytest

from rigfarm.ground.fixed import testimony
from rigfarm.ground.fixed.testimony import Spread
from rigfarm.ground.fixed.verdict import faults_of
from rigfarm.model import Camera, transform

SOUND = testimony.Testimony(
    camera=Camera(width=64, height=48, K=((60, 0, 32), (0, 60, 24), (0, 0, 1)), parent_from_camera=np.eye(4)),
    lens_given=False,
    masked=False,
    overlaps=np.full(6, 0.9),
    agreeing=np.ones(6, bool),
    agreement=0.8,
    by_arm={"left": 0.8, "right": 0.8},
    explained=0.5,
    residual=0.7,
    followed=None,
    moves=True,
    spread=Spread(0.005, 0.005, 0.01),
    rival=None,
    other_focal=None,
    segmenter=None,
)
STILLS = np.full(3, 0.9)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, None),
        ({"agreement": 0.57, "followed": 0.6}, None),
        ({"overlaps": STILLS, "agreeing": np.array([True, True, False])}, None),
        ({"agreement": 0.57, "followed": 0.2}, "near the real one"),
        ({"agreement": 0.45, "followed": 0.9}, "wrong rig"),
        ({"explained": 0.0}, "wrong rig"),
        ({"by_arm": {"left": 0.8, "right": 0.3}}, 'arm "right" is not where'),
        ({"overlaps": STILLS, "agreeing": np.array([True, False, False])}, "Only 1 of 3"),
        ({"overlaps": STILLS[:2], "agreeing": np.ones(2, bool)}, "It takes 3 frames"),
        ({"spread": Spread(0.03, 0.005, 0.01)}, "open by about 30 mm"),
        ({"rival": transform((0.08, 0, 0))}, "Another pose, 80 mm"),
    ],
)
def test_each_weakness_is_one_fault(change, fault):
    faults = list(faults_of(replace(SOUND, **change), video=False))
    assert [fault in each for each in faults] == [True] if fault else not faults
