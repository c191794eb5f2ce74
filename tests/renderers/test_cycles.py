"""Finding Blender, losing it, and telling it what to do."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from renderers.benches import TABLE, bench, camera, pixel_of, styled
from renderers.test_engines import scene_of
from renderers.test_morphs import FLAT, TOWEL, lasting
from rigfarm.errors import InputError, RigfarmError
from rigfarm_renderers.cycles import Cycles
from rigfarm_renderers.cycles.cores import Seat
from rigfarm_renderers.cycles.developing import plate_of
from rigfarm_renderers.cycles.exr import read_channels
from rigfarm_renderers.cycles.process import borrowed

TINY = {"width": 32, "height": 24, "focal": 32}


@pytest.fixture
def blender():
    """The one that the next clip will be drawn by."""
    for need in Cycles().needs():
        if not need.met:
            pytest.skip(need.detail)
    with borrowed() as kept:
        return kept


def program(folder, name, text):
    path = folder / name
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def test_a_missing_blender_is_named_with_the_way_to_get_one(monkeypatch, tmp_path):
    monkeypatch.delenv("RIGFARM_BLENDER", raising=False)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    monkeypatch.setattr("shutil.which", lambda name: None)
    with pytest.raises(InputError, match=r"none was found.*pip install bpy.*RIGFARM_BLENDER"):
        Cycles().contract({}, None)
    [need] = Cycles().needs()
    assert not need.met and "pip install bpy" in need.detail


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, r'RIGFARM_BLENDER: ".*blender" is not a program'),
        ("echo 'No module named bpy' >&2; exit 1", r"status 1 \(No module named bpy\).*pip install bpy"),
        ("echo 'libXi.so.6: cannot open shared object file' >&2; exit 127", r"libXi.*apt install.* libxi6"),
    ],
)
def test_a_program_that_is_no_blender_is_refused_with_its_own_words(monkeypatch, tmp_path, text, message):
    monkeypatch.setenv("RIGFARM_BLENDER", program(tmp_path, "blender", text) if text else str(tmp_path / "blender"))
    with pytest.raises(InputError, match=message):
        Cycles().contract({}, None)


@pytest.mark.slow
def test_a_killed_blender_is_replaced_and_no_picture_changes(blender, piper_dual, caplog):
    cloth = np.array([FLAT, FLAT * 0.5, FLAT * 0.5])
    rollout = lasting(bench(piper_dual, TOWEL, cam=camera(**TINY)), 3, cloth=cloth)
    whole = [step["cam"].rgb() for step in Cycles().render(rollout, styled(rollout))]
    clip = Cycles().render(rollout, styled(rollout))
    broken = [next(clip)["cam"].rgb() for _ in range(2)]
    os.kill(blender.pid, signal.SIGKILL)
    broken += [step["cam"].rgb() for step in clip]
    assert np.array_equal(broken, whole) and not np.array_equal(whole[0], whole[2])
    assert "Blender died at step 2: it was killed by signal 9" in caplog.text


def test_a_blender_that_keeps_dying_stops_the_run(blender, piper_dual, monkeypatch, tmp_path):
    rollout = bench(piper_dual, cam=camera(**TINY))
    monkeypatch.setenv("RIGFARM_BLENDER", program(tmp_path, "blender", "kill -9 $$"))
    with borrowed() as doomed:
        doomed.abilities = blender.abilities
    with pytest.raises(RigfarmError, match=r"died 3 times.*signal 9.*run the same command") as caught:
        next(Cycles().render(rollout, styled(rollout)))
    assert not isinstance(caught.value, InputError)


def test_blender_and_its_files_go_when_its_parent_is_killed(blender, tmp_path):
    code = """
from rigfarm_renderers.cycles.process import borrowed
with borrowed() as blender:
    print(blender.abilities and blender.pid, flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes) as parent:
        command = Path(f"/proc/{int(parent.stdout.readline())}/cmdline")
        assert any(tmp_path.iterdir())
        parent.kill()

    def alive():
        try:
            return bool(command.read_bytes())
        except OSError:
            return False

    deadline = time.monotonic() + 120
    while (alive() or any(tmp_path.iterdir())) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not alive() and not any(tmp_path.iterdir())


def test_a_panorama_travels_with_the_job_and_stands_in_for_the_room(blender, piper_dual, tmp_path):
    path = tmp_path / "salle d'été.HDR"
    path.write_bytes(cv2.imencode(".hdr", np.tile(np.float32((0.05, 1, 0.05)), (16, 32, 1)))[1])
    contract = Cycles().contract({"room": str(path)}, None)
    assert tmp_path.name.encode() not in contract["settings.json"]
    path.unlink()
    rollout = bench(piper_dual, cam=camera((0, -1, 0.3), (0, 0, 0.3), **TINY))
    picture = next(Cycles().under(contract).render(rollout, styled(rollout)))["cam"]
    red, green, _ = picture.rgb()[2, 16].astype(int)
    assert green > 2 * red and picture.mask()[2, 16] == -1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sample": "4"}, 'sample: no such key. Did you mean "samples"'),
        ({"samples": "0"}, "samples: input should be greater than or equal to 1"),
        ({"room": "interor"}, 'Did you mean "interior"'),
        ({"room": "absent.exr"}, "absent.exr: No such file"),
        ({"room": "text.exr"}, "text.exr cannot be read as an image"),
        ({"room": "square.hdr"}, "square.hdr is 16x16. Give an equirectangular"),
    ],
)
def test_bad_settings_are_refused_by_name(blender, monkeypatch, tmp_path, settings, message):
    monkeypatch.chdir(tmp_path)
    Path("text.exr").write_text("not found")
    Path("square.hdr").write_bytes(cv2.imencode(".hdr", np.ones((16, 16, 3), np.float32))[1])
    with pytest.raises(InputError, match=message):
        Cycles().contract(settings, None)


def test_shadows_fade_before_the_tables_edge_and_not_before_the_pictures(piper_dual):
    cam = camera((0.4, -0.001, 0.6), (0.4, 0, 0))
    catching = plate_of(TABLE, styled(bench(piper_dual, cam=cam), "real", scene_of(cam)), "cam").catching
    far, near, beyond = (catching[pixel_of(cam, (x, 0, 0))] for x in (0.11, 0.49, 0.52))
    assert far == 1 and 0 < near < 0.3 and beyond == 0


def test_those_who_draw_at_once_share_the_cores(monkeypatch, tmp_path):
    monkeypatch.setenv("RIGFARM_CACHE", str(tmp_path))
    monkeypatch.delenv("RIGFARM_BLENDER_THREADS", raising=False)
    monkeypatch.setattr("rigfarm_renderers.cycles.cores.usable_cores", lambda: 12)
    with Seat() as first:
        with Seat() as second, Seat():
            assert (first.threads(), second.threads()) == (4, 4)
        assert first.threads() == 12
        monkeypatch.setenv("RIGFARM_BLENDER_THREADS", "3")
        assert first.threads() == 3


def test_what_ffmpeg_writes_as_openexr_is_read_back():
    import av

    rgb = np.random.default_rng(0).random((5, 7, 3), np.float32)
    codec = av.CodecContext.create("exr", "w")
    codec.width, codec.height, codec.pix_fmt = 7, 5, "gbrpf32le"
    [packet] = codec.encode(av.VideoFrame.from_ndarray(rgb, format="gbrpf32le"))
    channels = read_channels(bytes(packet))
    assert np.array_equal(np.dstack([channels[name] for name in "RGB"]), rgb)
    with pytest.raises(ValueError, match="not an OpenEXR file"):
        read_channels(b"\x89PNG\r\n\x1a\n")
