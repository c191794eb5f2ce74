"""The lamp is found again from pictures that were drawn under it."""

import numpy as np
import pytest

from renderers.benches import camera, rollout_of, styled
from rigfarm.ground.tabletop.lamp import fit_lamp
from rigfarm.ground.tabletop.views import read_views
from rigfarm.ground.workcell import Workcell
from rigfarm.model import EpisodeModel, RecordedArm, RecordedCamera, Recording, SceneCamera
from rigfarm.optics.wishes import lamp_at
from rigfarm_renderers.raster import Raster

FRAMES = 6


def fitted(rig, key, moving=True):
    top = camera((1.0, 0.0, 0.9), (0.3, 0.0, 0.0), width=240, height=180, focal=200)
    rig, rng = rig.but(cameras={"top": top}), np.random.default_rng(0)
    arms = {
        arm.name: RecordedArm(
            joints=[rig.home()[name] for name in arm.joints]
            + moving * rng.uniform(-0.5, 0.5, (FRAMES, len(arm.joints)))
        )
        for arm in rig.arms
    }
    recording = Recording(path=None, arms=arms, cameras={"top": RecordedCamera(images=range(FRAMES))})
    cell = Workcell(rig=rig, recordings=[recording], cameras={"top": SceneCamera(**dict(top))})
    rollout = rollout_of(EpisodeModel(rig=rig, objects=(), instruction=""), *map(cell.positions, range(FRAMES)))
    appearance = styled(rollout)
    appearance = appearance.but(lighting=appearance.lighting.but(key=key))
    images = [each["top"].rgb().copy() for each in Raster().render(rollout, appearance)]
    return fit_lamp(cell, [read_views(cell, "top", 0, range(FRAMES), images)], rig.table)


@pytest.mark.parametrize(("azimuth", "elevation", "softness"), [(2.0, 0.9, 0.04), (-2.6, 1.15, 0.2)])
def test_the_lamp_is_found_from_the_robots_shadows(piper_dual, azimuth, elevation, softness):
    key = lamp_at(azimuth, elevation, 0.6, softness)
    lamp = fitted(piper_dual, key)
    assert np.dot(lamp_at(lamp.azimuth, lamp.elevation, 1).direction, key.direction) > np.cos(np.radians(6))
    assert lamp.softness == pytest.approx(softness, abs=0.1) and lamp.share == pytest.approx(0.47, abs=0.15)


def test_a_robot_that_stands_still_tells_of_no_lamp(piper_dual):
    assert fitted(piper_dual, lamp_at(2.0, 0.9, 0.6), moving=False) is None
