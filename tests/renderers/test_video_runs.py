"""`rigfarm render --renderer video`, with the real verifier."""

import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest

from farm.farms import attempts, files, write_task
from renderers import painters
from renderers.tiny_wan import save_tiny_wan
from rigfarm import api
from rigfarm.cli import main
from rigfarm.errors import InputError
from rigfarm.model import Rollout
from rigfarm_renderers.video import Request, Video
from rigfarm_renderers.video.devices import own_device
from rigfarm_renderers.video.diffusion import Diffusion, prepared
from rigfarm_renderers.video.generators import generated
from rigfarm_renderers.video.memory import GIB, best_placement, placements
from rigfarm_renderers.video.settings import MODEL, Settings
from rigfarm_renderers.video.weights import Weights

POINTING = """\
def solve(world):
    arm = world.arm_for(world["block"])
    x, y, z = arm.tool.xyz
    yield arm.move((x + 0.06, y, z - 0.04))
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vidéo à faire")
    task = write_task(folder / "task", POINTING)
    options = {"rig": "piper-dual", "renderer": "none", "size": (160, 120), "workers": 1}
    assert api.run(task, out=folder / "farm", n=1, **options).attempts == 1
    return folder / "farm"


@pytest.fixture(scope="module")
def wan(tmp_path_factory):
    pytest.importorskip("diffusers")
    return save_tiny_wan(tmp_path_factory.mktemp("wan"))


def render(source, out, *options, **settings):
    pairs = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    return main(["render", str(source), "--out", str(out), "--renderer", "video", "--agent", "none", *options, *pairs])


def frames_in(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def test_one_bad_chunk_is_drawn_again_and_the_episode_admitted(source, tmp_path):
    steps, log, out = Rollout.load(source / "episodes/000000").steps, tmp_path / "calls", tmp_path / "out"
    generator, arguments = f"{painters.__file__}:slipping", json.dumps({"log": str(log), "bad": 1})
    frames = (steps + 8) // 3 + 1
    assert render(source, out, generator=generator, arguments=arguments, size="192x128", frames=frames, overlap=4) == 0
    calls = [json.loads(line) for line in log.read_text().splitlines()]
    assert [call[:2] for call in calls] == [[0, 0], [1, 0], [2, 0], [1, 1]]
    assert calls[3][2] != calls[1][2], "the second try needs another seed"
    episode = out / "episodes/000000"
    assert json.loads((episode / "meta.json").read_text())["redrawn"] == [1]
    assert [len(frames_in(path)) for path in episode.glob("*.mp4")] == [steps] * 3
    assert (episode / "rollout.npz").read_bytes() == (source / "episodes/000000/rollout.npz").read_bytes()


def test_missing_weights_stop_the_run_and_wans_random_ones_are_rejected(source, wan, tmp_path, capsys):
    model, out = tmp_path / "mon modèle", tmp_path / "out"
    settings = {"model": model, "size": "64x48", "frames": 21, "overlap": 4, "steps": 2}

    def said():
        return " ".join(capsys.readouterr().err.split())

    assert render(source, out, **settings) == 2
    assert "no weights at" in said()
    assert not out.exists()

    # They go again once the farm is begun, and before its worker has loaded them.
    shutil.copytree(wan, model)
    options = {"renderer": "video", "agent": "none", "redraws": 0, "settings": {k: str(v) for k, v in settings.items()}}
    stopped = api.render(source, out=out, progress=lambda _: shutil.rmtree(model, ignore_errors=True), **options)
    assert stopped.attempts == 0 and "no weights at" in stopped.shortfall
    begun = files(out)
    assert render(source, out, "--redraws", "0", **settings) == 2
    assert files(out) == begun

    shutil.copytree(wan, model)
    assert render(source, out, "--redraws", "0", **settings) == 1
    (attempt,) = attempts(out)
    assert (attempt["index"], attempt["stage"], attempt["verdict"]) == (0, "verify", "fail")
    assert not list(out.glob("episodes/*"))
    evidence = frames_in(next(Path(out, "rejects").glob("*/cam_high.mp4")))
    assert len(evidence) == Rollout.load(source / "episodes/000000").steps
    assert evidence[0].shape == (120, 160, 3) and evidence[0].std() > 1


def test_wan_is_loaded_once_and_called_by_its_conventions(wan, monkeypatch):
    import torch
    from diffusers import WanVACEPipeline

    loads, calls, load = [], [], WanVACEPipeline.from_pretrained

    def watched(*arguments, **keywords):
        loads.append(pipeline := load(*arguments, **keywords))
        pipeline.transformer.register_forward_pre_hook(lambda _, __, given: calls.append(given), with_kwargs=True)
        return pipeline

    monkeypatch.setattr(WanVACEPipeline, "from_pretrained", watched)
    generate = Diffusion(Settings(model=str(wan), size="48x32", frames=5, steps=2, dtype="bfloat16"))
    clip = np.random.default_rng(0).integers(0, 256, (5, 32, 48, 3), np.uint8)
    words = {"prompt": "a robot", "negative_prompt": "a view", "chunk": 0, "redraws": 0, "arguments": {}}
    asked = (Request(control=clip, carrier=clip, references=list(clip[:2]), seed=seed, **words) for seed in (1, 1, 2))
    first, again, other = (generated(generate, request) for request in asked)
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    (pipeline,) = loads
    assert (pipeline.vae.dtype, pipeline.text_encoder.dtype) == (torch.float32, torch.bfloat16)
    assert pipeline.scheduler.config.flow_shift == 3
    # Two references and then two latent frames, of which only the latter are masked for drawing.
    assert calls[0]["hidden_states"].shape == (1, 16, 4, 4, 6)
    assert calls[0]["control_hidden_states"][0, 32:].float().mean(dim=(0, 2, 3)).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("settings", "variables", "said"),
    [
        ({"frames": 80}, {}, "Give 77 or 81"),
        ({"grid": 8}, {}, "multiples of 16"),
        ({"pipeline": "WanPipeline"}, {}, "takes no video"),
        ({"arguments": {"strength": 1}}, {}, "takes no strength"),
        ({"size": "4096x4096", "frames": 1001}, {"RIGFARM_VIDEO_DEVICES": "cpu"}, r"needs about \d+\.\d GiB"),
        ({}, {"RIGFARM_VIDEO_DEVICES": "cuda:99"}, "finds no"),
        ({}, {"RIGFARM_VIDEO_OFFLOAD": "all"}, "Choices: none, model, layers"),
    ],
)
def test_what_wan_cannot_do_is_refused_before_it_loads(wan, monkeypatch, settings, variables, said):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=said):
        prepared(Settings(model=str(wan), **settings))


def test_weights_that_are_cut_short_are_named(wan, tmp_path):
    shard = next(shutil.copytree(wan, tmp_path / "wan").glob("transformer/*.safetensors"))
    shard.write_bytes(shard.read_bytes()[:-100])
    with pytest.raises(InputError, match=f"{shard.name}: cut short"):
        prepared(Settings(model=str(tmp_path / "wan")))


def test_the_hubs_cache_serves_offline_and_the_commit_is_pinned(wan, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    settings = Settings(size="64x64")
    with pytest.raises(InputError, match=f"could not be downloaded.*hf download {MODEL}"):
        prepared(settings)
    assert [need.met for need in Video().needs() if need.name == "weights"] == [False]
    cached, commit = tmp_path / f"models--{MODEL.replace('/', '--')}", "a" * 40
    shutil.copytree(wan, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(commit)
    pinned = prepared(settings)
    assert pinned.revision == commit and prepared(pinned) == pinned
    assert [need.met for need in Video().needs() if need.name == "weights"] == [True]


def test_a_smaller_gpu_gets_a_slower_way_and_then_a_refusal():
    parameters = {"text_encoder": 5_700_000_000, "transformer": 2_150_000_000, "vae": 127_000_000}
    configs = {"text_encoder": {}, "transformer": {"num_attention_heads": 12, "attention_head_dim": 128}, "vae": {}}
    options = placements(Weights(Path(), "", parameters, configs), Settings(), "bfloat16")
    chosen = [best_placement(options, "cuda:0", room * GIB, 64 * GIB).offload for room in (80, 16, 8)]
    assert chosen == ["none", "model", "layers"]
    for room, host in ((2, 64), (16, 8)):
        with pytest.raises(InputError, match=rf"needs about .* GiB on cuda:0.* {room}\.0 GiB and {host}\.0 GiB"):
            best_placement(options, "cuda:0", room * GIB, host * GIB)


def test_there_is_a_worker_for_each_device(wan, monkeypatch):
    import torch

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    assert Video().most_workers() == 3
    # Each uncached call stands for another worker's.
    assert [own_device.__wrapped__() for _ in range(3)] == ["cuda:0", "cuda:1", "cuda:2"]
    monkeypatch.setenv("RIGFARM_VIDEO_DEVICES", "cuda:2")
    assert Video().most_workers() == 1
