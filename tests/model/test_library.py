"""Every kind of object, with its defaults."""

import numpy as np
import pytest

from rigfarm.model import EpisodeModel, Pose, pack, unpack
from rigfarm.model.families import kinds_of
from rigfarm.model.objects import ObjectSpec
from rigfarm.simulate import Clock
from rigfarm.verify import audit

KINDS = [kind for kind in kinds_of(ObjectSpec, "kind") if not any(f.is_required() for f in kind.model_fields.values())]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.model_fields["kind"].default)
@pytest.mark.slow
def test_it_is_stored_whole_and_stays_where_it_is_put(registry, piper_dual, kind):
    item = kind().build("thing")
    text, assets = pack(item)
    assert unpack(type(item), text, lambda digest: assets[digest].to_bytes()) == item
    if item.hose:
        pytest.skip("it lives in a dock")
    assert item.corners[:, 2].min() == pytest.approx(item.cloth.thickness / 2 if item.cloth else 0, abs=0.002)
    model = EpisodeModel(rig=piper_dual, objects=(item.at(Pose(xyz=(0.5, 0, 0))),), instruction="")
    rollout = Clock(model, registry.simulators["mujoco"]).finish()
    assert audit(rollout) == []
    assert np.abs(rollout.trace.link_poses[-1] - rollout.trace.link_poses[0]).max() < 0.01
