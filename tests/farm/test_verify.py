"""`rigfarm verify` on a farm's files."""

import json
import shutil

import pytest

from farm.clips import read, write
from farm.farms import EPISODES, files
from rigfarm import api
from rigfarm.cli import main

FIRST = "episodes/000000"


def test_a_farm_passes_and_is_left_as_it_was(farm, capsys):
    before = files(farm)
    assert main(["verify", str(farm), "--json"]) == 0
    episodes = json.loads(capsys.readouterr().out)["episodes"]
    assert [(x["index"], x["verdict"], x["causes"]) for x in episodes] == [(k, "pass", []) for k in range(EPISODES)]
    assert files(farm) == before


def test_videos_from_elsewhere_are_held_to_the_episode_that_is_named(farm, capsys):
    command = ["verify", str(farm), "--episode", "0", "--videos"]
    assert main([*command, str(farm / FIRST)]) == 0
    assert main([*command, str(farm / "episodes/000001")]) == 1
    assert "Episode 0: fail" in capsys.readouterr().out


def flip_a_bit(content):
    return content[:-20] + bytes([content[-20] ^ 1]) + content[-19:]


@pytest.mark.parametrize(
    ("name", "change", "causes"),
    [
        ("cam_high.mp4", None, ("no_file",)),
        ("cam_high.mp4", flip_a_bit, ("damaged",)),
        ("cam_high.mp4", lambda _: b"", ("damaged",)),
        ("cam_high.mp4", lambda content: content[:-1], ("damaged",)),
        ("cam_high.mp4", lambda content: content + bytes(8), ("damaged",)),
        ("cam_high.mp4", lambda content: write(read(content)[1:]), ("frame_count",)),
        ("cam_high.mp4", lambda content: write(read(content), rate=24), ("frame_rate",)),
        ("cam_high.mp4", lambda content: write(read(content)[:, :32]), ("frame_size",)),
        ("cam_high.mp4", lambda content: write(read(content).repeat(2, 1).repeat(2, 2)), ()),
        ("rollout.npz", lambda content: content + b"\0", ("damaged",)),
        ("rollout.npz", lambda content: content[:999], ("damaged",)),
        ("meta.json", None, ("damaged",)),
        ("meta.json", lambda content: content.replace(b"Point at", b"Paint at"), ("damaged",)),
        ("meta.json", lambda content: content.replace(b'"episode": 0', b'"episode": 1'), ("damaged",)),
    ],
)
def test_each_file_is_checked(copy, name, change, causes):
    content = (path := copy / FIRST / name).read_bytes()
    path.unlink()
    if change:
        path.write_bytes(change(content))
    [episode] = api.verify(copy, episode=0).episodes
    assert (episode.verdict, episode.causes) == ("fail" if causes else "pass", causes)


@pytest.mark.parametrize("content", [b"", b"ffconcat version 1.0\nfile cam_left_wrist.mp4\n"])
def test_a_file_from_elsewhere_that_is_no_video_is_unreadable(copy, content):
    (copy / FIRST / "cam_high.mp4").write_bytes(content)
    assert api.verify(copy, episode=0, videos=copy / FIRST).episodes[0].causes == ("unreadable",)


def test_lost_assets_are_named(copy):
    shutil.rmtree(copy / "assets")
    assert api.verify(copy, episode=0).episodes[0].causes == ("damaged",)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"episode": 9}, "Choices: 0 to 3"), ({"videos": FIRST}, "must say which"), ({"videos": "assets"}, "<camera>")],
)
def test_bad_options_are_named(farm, monkeypatch, options, message):
    monkeypatch.chdir(farm)
    with pytest.raises(api.InputError, match=message):
        api.verify(farm, **options)
