import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rigfarm.errors import InputError
from rigfarm_sources.folder import FolderSource
from rigfarm_sources.globs import numeric_order
from rigfarm_sources.text_table import TextTable

JOINTS = np.array([[0.1, 0.5, -0.5, 0, 0.25, 0], [0.2, 0.75, -0.25, 0.5, 0, 1], [-0.3, 1.5, -1, 0, -0.5, 0.125]])
K = [[50, 0, 24], [0, 51, 16], [0, 0, 1]]
DESCRIPTION = """version: 1
arms:
  left: {joints: {path: joints.csv}}
cameras:
  front: {images: "img_*.png", masks: "mask_*.png", intrinsics: K.txt}
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "prise d'été [1]"
    folder.mkdir()
    for number in (1, 2, 10):
        Image.new("RGB", (48, 32), (number, 0, 200)).save(folder / f"img_{number}.png")
        Image.fromarray(np.tile(np.arange(48) < number, (32, 1))).save(folder / f"mask_{number}.png")
    np.savetxt(folder / "joints.csv", JOINTS, delimiter=",")
    np.savetxt(folder / "K.txt", K)
    (folder / "recording.yaml").write_text(DESCRIPTION)
    return folder


@pytest.fixture
def read(folder, piper_dual):
    """Read the folder with one piece of its description replaced."""

    def read(old="", new=""):
        (folder / "recording.yaml").write_text(DESCRIPTION.replace(old, new))
        return FolderSource().read(folder, piper_dual)

    return read


def test_frames_come_in_the_order_of_their_numbers(read):
    recording = read()
    front = recording.cameras["front"]
    assert [image[0, 0].tolist() for image in front.images.read([0, 1, 2])] == [[n, 0, 200] for n in (1, 2, 10)]
    assert [mask[0].sum() for mask in front.masks.read([0, 1, 2])] == [1, 2, 10]
    assert front.images.label(2) == "img_10.png" and front.K.tolist() == K
    np.testing.assert_allclose(recording.arms["left"].joints, JOINTS)


def test_the_description_may_have_any_name(folder, piper_dual):
    file = (folder / "recording.yaml").rename(folder / "second take.YML")
    assert FolderSource().reads(file) and not FolderSource().reads(folder)
    assert len(FolderSource().read(file, piper_dual).cameras["front"].images) == 3


def test_joints_read_the_same_in_every_format(folder, read):
    np.save(folder / "q.npy", np.degrees(JOINTS))
    (folder / "q.jsonl").write_text("\n".join(json.dumps({"state": {"q": row}}) for row in JOINTS.tolist()))
    rows = [f"12:00:0{n};" + ";".join(map(str, row)).replace(".", ",") for n, row in enumerate(JOINTS)]
    (folder / "q.csv").write_text("\r\n".join(["Take 1", "time;a;b;c;d;e;f", *rows, ""]), encoding="utf-8-sig")
    for number, row in zip((8, 9, 10), JOINTS, strict=True):
        np.savetxt(folder / f"q{number}.txt", [*row, 0.04])
    for entry in (
        "q.npy, units: deg",
        "q.jsonl, field: state.q",
        "q.csv, columns: [a, b, c, d, e, f]",
        "'q*.txt', columns: [0, 1, 2, 3, 4, 5]",
    ):
        np.testing.assert_allclose(read("joints.csv", entry).arms["left"].joints, JOINTS, err_msg=entry)


def test_ros_camera_info_gives_the_distortion_and_must_be_of_this_size(folder, read):
    info = {"width": 48, "height": 32, "k": np.ravel(K).tolist(), "d": [-0.1, 0.02, 0, 0, 0]}
    (folder / "info.yaml").write_text(yaml.safe_dump(info) + "---\n")
    assert read("K.txt", "info.yaml").cameras["front"].distortion == (-0.1, 0.02, 0, 0, 0)
    (folder / "info.yaml").write_text(yaml.safe_dump(info | {"width": 96}))
    with pytest.raises(InputError, match="is for images of 96x32, but these are 48x32"):
        read("K.txt", "info.yaml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("masks:", "maks:", r'cameras\.front\.maks: no such key\. Did you mean "masks"'),
        ("path:", "paht:", r'arms\.left\.joints\.paht: no such key\. Did you mean "path"'),
        ("left:", "arm:", r'arms\.arm: .* no arm "arm"\. Choices: left, right'),
        (".csv", ".csv, columns: [0, 1]", r"arms\.left\.joints: .* 2 values a frame, .* 6 joints: joint1, joint2"),
        (".csv", ".csv, units: turns", r"arms\.left\.joints\.units: .* Choices: rad, deg"),
        ("mask_*", "mask_?", r"cameras\.front\.masks: 2 frames, but cameras\.front\.images has 3"),
        ("_*", "_?", r"arms\.left\.joints: 3 frames, but cameras\.front\.images has 2"),
        ("img_*.png", "img_*.jpg", r"cameras\.front\.images: .* matches no file\. .*img_1\.png"),
        ("K.txt", "joints.csv", r"cameras\.front\.intrinsics: .* not a 3x3 camera matrix"),
        ("version: 1", "version: 2", "version: "),
    ],
)
def test_a_wrong_description_names_its_field(read, old, new, message):
    with pytest.raises(InputError, match=rf"recording\.yaml: {message}"):
        read(old, new)


@pytest.mark.parametrize(
    ("table", "message"),
    [(np.degrees(JOINTS), "set `units: deg`"), (JOINTS * [[1], [np.nan], [1]], "line 2: column 0 is nan")],
)
def test_joints_that_cannot_be_right_are_refused(folder, read, table, message):
    np.savetxt(folder / "joints.csv", table, delimiter=",")
    with pytest.raises(InputError, match=message):
        read()


def test_a_pickle_and_a_cut_off_picture_are_refused(folder, read):
    np.save(folder / "q.npy", JOINTS.astype(object))
    with pytest.raises(InputError, match="Pickles are never loaded"):
        read("joints.csv", "q.npy")
    (folder / "img_2.png").write_bytes((folder / "img_2.png").read_bytes()[:-30])
    with pytest.raises(InputError, match=r"img_2\.png: .*cut off"):
        read()


@given(st.lists(st.integers(0, 10**12), unique=True), st.sampled_from(["img_{}.png", "cam1.{}.png", "{}/rgb.png"]))
def test_names_sort_as_their_numbers(numbers, form):
    paths = [Path(form.format(number)) for number in numbers]
    assert sorted(paths, key=numeric_order) == [Path(form.format(number)) for number in sorted(numbers)]


@given(
    st.lists(st.lists(st.floats(-1e6, 1e6), min_size=3, max_size=3), min_size=1, max_size=5),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), (" ", "."), (", ", ".")]),
    st.booleans(),
)
def test_delimited_text_is_read_exactly(rows, marks, header):
    lines = [["a", "b", "c"]] * header + [[repr(cell).replace(".", marks[1]) for cell in row] for row in rows]
    assert TextTable.parse(Path("q.csv"), "\n".join(map(marks[0].join, lines))).numbers(None).tolist() == rows


def test_a_spreadsheet_s_error_is_no_comment_and_an_empty_column_is_named():
    table = TextTable.parse(Path("q.csv"), "# take 1\ntime,a,b,c\n#DIV/0!,1,2,\n0.5,3,4,\n#N/A,5,6,\n")
    assert table.numbers(["a", "b"]).tolist() == [[1, 2], [3, 4], [5, 6]]
    with pytest.raises(InputError, match='"c" is empty'):
        table.numbers(["c"])


def test_a_real_episode_of_videos_and_json_lines(shared, registry, tmp_path):
    urdf = shared / "robots/panda/panda_description/urdf/panda.urdf"
    (tmp_path / "rig.yaml").write_text(f"version: 1\narms: {{arm: {{robot: '{urdf}'}}}}")
    folder = shared / "recordings/robochallenge_franka"
    recording = FolderSource().read(folder, registry.rig(tmp_path / "rig.yaml"))
    last = json.loads((folder / "episode_FFFFFF/states/states.jsonl").read_text().splitlines()[-1])
    assert recording.arms["arm"].joints[-1].tolist() == last["joint_positions"]
    assert [len(camera.images) for camera in recording.cameras.values()] == [639] * 3
    assert (recording.fps, recording.cameras["wrist"].mount) == (30, "arm")
    first, later = recording.cameras["main"].images.read([0, 300])
    assert first.shape == later.shape and (first != later).any()
