import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigfarm.errors import InputError
from rigfarm.model import read_yaml


@pytest.fixture(scope="module")
def text(registry):
    return registry.rig_path("piper-dual").read_text()


def test_piper_dual_has_the_papers_channels_and_cameras(piper_dual):
    assert [channel.name for channel in piper_dual.action_channels] == [
        f"{side}_{name}" for side in ("left", "right") for name in (*(f"joint{i}" for i in range(1, 7)), "gripper")
    ]
    assert {name: (camera.width, camera.height) for name, camera in piper_dual.cameras.items()} == dict.fromkeys(
        ["cam_high", "cam_left_wrist", "cam_right_wrist"], (640, 480)
    )
    assert piper_dual.rate == 30


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rate:", "rat:", 'rat: no such key. Did you mean "rate"'),
        ("robot: piper", "robot: pipper", 'arms.left.robot: no robot "pipper".*Did you mean "piper"'),
        ("left/link6", "left/link_6", 'cam_left_wrist.parent: no link "link_6" on arm "left". Did you mean "link6"'),
        ("home: [0, ", "home: [", "arms.left.home: 5 values, but the arm has 6 joints"),
        ("home: [0, ", "home: [45, ", "joint1 is 45.0, outside its limits"),
        ("rate: 30", "rate: .nan", "rate"),
        ("  cam_high:", "  ../cam:", "is no name"),
        ("arms:", "arms: [", "line"),
    ],
)
def test_a_mistake_names_the_file_the_field_and_the_choices(registry, text, tmp_path, old, new, message):
    path = tmp_path / "my rig é.yaml"
    path.write_text(text.replace(old, new, 1))
    with pytest.raises(InputError, match=f"my rig é.yaml: .*{message}"):
        registry.rig(path)


@given(st.data())
def test_a_damaged_rig_loads_or_is_refused(registry, text, tmp_path_factory, data):
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text("[]{}:,-&*!\n 0.e9", max_size=3))
    path = tmp_path_factory.mktemp("rig") / "rig.yaml"
    path.write_text(text[:start] + patch + text[start + data.draw(st.integers(0, 12)) :])
    try:
        assert registry.rig(path).arms
    except InputError as error:
        assert "rig.yaml" in str(error)


@pytest.mark.parametrize(
    "content",
    [
        "a: " + "[" * 5000 + "]" * 5000,
        "a0: &a0 [1]\n" + "".join(f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12)),
        "a: &a [*a]",
    ],
    ids=["deep", "aliases", "cycle"],
)
def test_yaml_beyond_the_limits_is_refused(tmp_path, content):
    (tmp_path / "big.yaml").write_text(content)
    with pytest.raises(InputError, match="levels deep"):
        read_yaml(tmp_path / "big.yaml")


def test_on_and_no_are_names_and_still_serve_as_truth_values(registry, tmp_path):
    (tmp_path / "rig.yaml").write_text("extends: piper-dual\ncameras: {no: {xyz: [0, 0, 1], placeholder: on}}")
    assert registry.rig(tmp_path / "rig.yaml").placeholders == ("no",)
