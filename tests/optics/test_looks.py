import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rigfarm.errors import InputError
from rigfarm.model import EpisodeModel, Image, Scene, SceneCamera, pack, unpack
from rigfarm.optics import Appearance, draw_appearance, parse_look

SCENE = Scene(cameras={})


@pytest.fixture(scope="module")
def model(piper_dual):
    return EpisodeModel(rig=piper_dual, objects=(), instruction="")


@pytest.mark.parametrize(
    ("text", "scene", "read"), [(None, None, "random"), (None, SCENE, "real"), (" Random + real", SCENE, "real+random")]
)
def test_looks_are_read(text, scene, read):
    assert str(parse_look(text, scene)) == read


@pytest.mark.parametrize(
    ("text", "message"), [("randon", 'Did you mean "random"'), ("real", "--scene"), ("plain+random", "stands alone")]
)
def test_bad_looks_name_the_way_out(text, message):
    with pytest.raises(InputError, match=message):
        parse_look(text, None)


@given(st.lists(st.sampled_from(["real", "random", "plain", "", " "]) | st.text(max_size=4), max_size=4))
def test_any_text_is_a_look_that_reads_back_or_bad_input(words):
    try:
        look = parse_look("+".join(words), SCENE)
    except InputError as error:
        assert str(error).startswith("--look")
    else:
        assert parse_look(str(look), SCENE) == look


def test_only_the_seed_varies_a_random_look_and_nothing_varies_a_plain_one(model):
    def drawn(look, seed):
        return draw_appearance(parse_look(look, None), model, None, seed)

    assert drawn("random", 1) == drawn("random", 1)
    assert all(getattr(drawn("random", 1), k) != getattr(drawn("random", 2), k) for k in ("table", "room", "lighting"))
    assert drawn("plain", 1) == drawn("plain", 2)
    assert drawn("plain", 1).cameras == model.rig.cameras


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_camera_offsets_are_small_and_recorded(model, seed):
    appearance = draw_appearance(parse_look("random", None), model, None, seed)
    for name, nominal in model.rig.cameras.items():
        moved = np.linalg.inv(nominal.parent_from_camera) @ appearance.cameras[name].parent_from_camera
        assert moved[:3, 3] == pytest.approx(appearance.offsets[name].xyz, abs=1e-9)
        assert Rotation.from_matrix(moved[:3, :3]).as_rotvec() == pytest.approx(
            appearance.offsets[name].rotation, abs=1e-9
        )
        assert 0 < np.abs(moved[:3, 3]).max() <= 0.01


def test_a_photograph_holds_its_camera_still_and_is_stored_with_the_appearance(model):
    plate = Image(np.full((48, 64, 3), 120))
    scene = Scene(cameras={"cam_high": SceneCamera(**dict(model.rig.cameras["cam_high"]), plate=plate)})
    appearance = draw_appearance(parse_look("real+random", scene), model, scene, 0)
    assert set(appearance.offsets) == {"cam_left_wrist", "cam_right_wrist"}
    text, assets = pack(appearance)
    assert unpack(Appearance, text, lambda digest: assets[digest].to_bytes()).plates == {"cam_high": plate}
