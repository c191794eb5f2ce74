"""The parts of the video renderer, with stand-ins for the model."""

import json
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from renderers import painters
from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import Camera, Image, Reference, Scene, SceneCamera, SceneObject
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.protocols import Commission
from rigfarm.testing import RendererSuite
from rigfarm.testing.renderers import _episode
from rigfarm_renderers.video import Video
from rigfarm_renderers.video.brief import Brief
from rigfarm_renderers.video.canvas import canvases_for
from rigfarm_renderers.video.contract import Contract
from rigfarm_renderers.video.request import Request
from rigfarm_renderers.video.seams import seam_between, starts_of
from rigfarm_renderers.video.settings import Settings
from rigfarm_renderers.video.take import VideoTake

STAND_IN = {"generator": f"{painters.__file__}:faithful", "size": "320x192", "frames": "2"}
ROLLOUT, APPEARANCE = _episode()
"""A red cube at three places, before a fixed camera and a carried one."""


def camera(width, height, fixed=True):
    K, parent = ((99, 0, width / 2), (0, 99, height / 2), (0, 0, 1)), "world" if fixed else "wrist"
    return Camera(width=width, height=height, K=K, parent=parent, parent_from_camera=np.eye(4).tolist())


def contract(scene=None, **settings):
    commission = Commission(sample=ROLLOUT.model, scene=scene, look=parse_look(None, scene))
    return dict(Video().contract(STAND_IN | settings, commission))


def requests(files, appearance=APPEARANCE, rollout=ROLLOUT):
    brief = Brief(Contract.from_files(files), rollout, appearance)
    return [request for chunk in range(len(brief.starts)) for request in brief.requests(chunk, 0)]


def taken(folder, cameras, steps, settings, generator):
    """A take of random pictures, and those pictures by camera."""
    canvases, rng = canvases_for(cameras, settings), np.random.default_rng(steps)
    stills = [rng.integers(60, 200, (each.height, each.width, 3), np.uint8) for each in canvases]
    clips = [np.repeat(each[None], steps, axis=0) for each in stills]
    sized, truth, starts = {}, {}, starts_of(steps, settings.frames, settings.shared)
    for canvas, clip in zip(canvases, clips, strict=True):
        for name, panel in canvas.panels.items():
            truth[name], sized[name] = panel.of(clip), cameras[name].resized(panel.width, panel.height)
            truth[name][:, :2, :2] = rng.integers(60, 200, (steps, 2, 2, 3))

    def ask(chunk, redraws):
        for clip in clips:
            frames = clip[np.minimum(starts[chunk] + np.arange(settings.frames), steps - 1)]
            words = {"prompt": "", "negative_prompt": "", "arguments": {}, "references": []}
            yield Request(control=frames, carrier=frames, seed=0, chunk=chunk, redraws=redraws, **words)

    brief = SimpleNamespace(
        settings=settings, cameras=sized, steps=steps, starts=starts, canvases=canvases, requests=ask
    )
    return VideoTake(brief, generator, folder), truth


def clip_of(take):
    frames = [{name: each.rgb() for name, each in pictures.items()} for pictures in take.frames()]
    return {name: np.array([each[name] for each in frames]) for name in frames[0]}


sides = st.integers(16, 4096)
rigs = st.lists(st.builds(camera, sides, sides, st.booleans()), min_size=1, max_size=9)


class TestWithAStandIn(RendererSuite):
    @pytest.fixture(autouse=True)
    def each(self):
        self.renderer = Video().under(contract())


@given(rigs, st.sampled_from(["832x480", "1280x720", "96x96"]), st.sampled_from([16, 32]))
def test_any_cameras_tile_a_canvas_and_come_back(cameras, size, grid):
    settings = Settings(size=size, grid=grid)
    (canvas,) = canvases_for({f"c{k}": each for k, each in enumerate(cameras)}, settings)
    panels, rng = canvas.panels, np.random.default_rng(0)
    assert len(panels) == len(cameras)
    assert sum(each.width * each.height for each in panels.values()) == canvas.width * canvas.height <= settings.pixels
    assert not any(number % grid for each in panels.values() for number in vars(each).values())
    pictures = {name: rng.integers(0, 256, (each.height, each.width, 3), np.uint8) for name, each in panels.items()}
    joined = canvas.join(pictures)
    assert all(np.array_equal(panels[name].of(joined), pixels) for name, pixels in pictures.items())


def test_a_head_camera_stands_over_two_wrists_at_their_own_shapes():
    cameras = {"left": camera(640, 360, False), "head": camera(1280, 720), "right": camera(640, 360, False)}
    panels = canvases_for(cameras, Settings())[0].panels
    assert panels["head"].top == 0 and panels["left"].top == panels["right"].top == panels["head"].height
    assert [each.width / each.height for each in panels.values()] == pytest.approx([16 / 9] * 3, rel=0.06)


@given(st.integers(1, 30), st.integers(2, 13), st.floats(0, 0.5), st.sampled_from(["one", "each"]), st.booleans())
def test_chunks_and_seams_give_back_every_frame(tmp_path_factory, steps, frames, share, canvas, full):
    recipe, cameras = "full" if full else "edges", {"a": camera(64, 48), "b": camera(32, 32, False)}
    settings = Settings(size="48x32", frames=frames, overlap=int(share * frames), canvas=canvas, recipe=recipe)
    take, truth = taken(tmp_path_factory.mktemp("take"), cameras, steps, settings, painters.faithful)
    assert all(take.spans) and [step for span in take.spans for step in span] == list(range(steps))
    found = clip_of(take)
    assert all(np.array_equal(found[name], truth[name]) for name in cameras)


def test_the_cut_is_where_chunks_differ_least():
    tail = np.full((12, 16, 16, 3), 100, np.uint8)
    head = tail.copy()
    for frame in {*range(12)} - {7, 8}:
        head[frame, :4] = 200
    assert seam_between({"a": tail}, {"a": head}).cut == 8


@pytest.mark.parametrize(("recipe", "least", "most"), [("full", 0, 0.02), ("edges", 0.2, 0.3)])
def test_exposure_is_locked_over_many_chunks(tmp_path, recipe, least, most):
    cameras, settings = (
        {"a": camera(64, 48), "b": camera(32, 32, False)},
        Settings(size="48x32", frames=9, recipe=recipe),
    )
    take, truth = taken(tmp_path, cameras, 100, settings, painters.unsteady)
    for name, frames in clip_of(take).items():
        assert least <= np.abs(frames.mean(axis=(1, 2)) / truth[name].mean(axis=(1, 2)) - 1).max() < most


def test_a_black_chunk_spoils_no_other_and_is_mended_alone(tmp_path):
    def generator(request):
        return request.carrier * np.uint8(request.chunk != 1 or request.redraws)

    take, truth = taken(tmp_path, {"a": camera(32, 32)}, 30, Settings(size="32x32", frames=9), generator)
    wrong = np.flatnonzero((clip_of(take)["a"] != truth["a"]).any(axis=(1, 2, 3)))
    assert wrong.tolist() == list(take.spans[1])
    take.redo(1)
    assert np.array_equal(clip_of(take)["a"], truth["a"])
    assert all(one.stop == other.start for one, other in pairwise(take.spans))


@pytest.mark.parametrize(("generator", "said"), [(painters.short, "of shape"), (painters.overflowing, "not numbers")])
def test_frames_that_cannot_be_labelled_stop_the_run(tmp_path, generator, said):
    with pytest.raises(RigfarmError, match=said):
        taken(tmp_path, {"a": camera(32, 32)}, 5, Settings(size="32x32", frames=5), generator)


def test_edges_outline_things_whatever_the_light_and_the_tablecloth():
    plain = requests(contract())[0]
    dressed = draw_appearance(parse_look("plain+red checked tablecloth, blue light", None), ROLLOUT.model, None, 0)
    assert np.array_equal(requests(contract(), dressed.but(cameras=APPEARANCE.cameras))[0].control, plain.control)
    panel = canvases_for(APPEARANCE.cameras, Contract.from_files(contract()).settings)[0].panels["fixed"]
    carrier, control = (panel.of(each)[0, 2:-2, 2:-2].astype(int) for each in (plain.carrier, plain.control))
    cube, lines = np.argwhere(carrier[..., 0] > 2 * carrier[..., 1]), np.argwhere(control[..., 0] < 128)
    assert np.abs([lines.min(axis=0) - cube.min(axis=0), lines.max(axis=0) - cube.max(axis=0)]).max() <= 1


def test_a_prompt_tells_what_its_chunk_shows_and_not_the_task():
    poses = ROLLOUT.trace.link_poses.copy()
    poses[2:, -1, 0] = 5
    model = ROLLOUT.model.but(instruction="Throw it away.")
    rollout = replace(ROLLOUT, model=model, trace=replace(ROLLOUT.trace, link_poses=poses))
    appearance = APPEARANCE.but(look='plain+a "{0}" %s\ncafé')
    first, second = (each.prompt for each in requests(contract(), appearance, rollout))
    assert first.count("a red cube") == 2 and "cube" not in second
    assert '"a \\"{0}\\" %s café"' in first and "Throw" not in first
    assert "Throw it away." in requests(contract(recipe="direct"), appearance, rollout)[0].prompt


def test_the_ablations():
    full, direct, edges = (requests(contract(recipe=each))[0] for each in ("full", "direct", "edges"))
    assert np.array_equal(direct.control, full.carrier) and direct.references
    assert np.array_equal(edges.control, full.control) and not edges.references and "cube" not in edges.prompt
    apart = requests(contract(canvas="each"))
    assert [each.chunk for each in apart] == [0, 0, 1, 1] and "split screen" not in apart[0].prompt


def scene_with(kind, size):
    """Its real frames are flat, and as bright as they are late."""
    frames = {share: Image(np.full((120, 160, 3), 50 + 100 * share)) for share in (0, 0.6, 1)}
    return Scene(
        cameras={"fixed": SceneCamera(**dict(APPEARANCE.cameras["fixed"]))},
        objects=[SceneObject(name="it", kind=kind, position=(0, 0, 0), size=size, color=(1, 0, 0))],
        references=[Reference(progress=share, positions={}, images={"fixed": each}) for share, each in frames.items()],
    )


def test_references_are_of_no_later_state_and_of_no_other_objects():
    files, real = contract(scene_with("block", (0.04, 0.04, 0.045))), APPEARANCE.but(look="real")
    assert [each.references[0][5, 5, 0] for each in requests(files, real)] == [50, 150]
    assert list(contract(scene_with("bowl", (0.2, 0.2, 0.06)))) == ["contract.yaml"]


def saved(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return str(folder)


def test_a_contract_can_be_used_again_and_edited(tmp_path):
    PIL.Image.new("RGBA", (40, 20), (0, 0, 255, 255)).save(tmp_path / "mon robot.PNG")
    files = contract(scene_with("block", (0.04, 0.04, 0.04)), robot=str(tmp_path / "mon robot.PNG"))
    folder = saved(files, tmp_path / "é")
    assert contract(contract=folder) == files
    terms = yaml.safe_load(files["contract.yaml"])
    terms["text"]["objects"] = {"cube": "café sugar lump"}
    (tmp_path / "é/contract.yaml").write_text(yaml.safe_dump(terms, allow_unicode=True), "utf-8-sig", newline="\r\n")
    request = requests(contract(contract=folder, **{"text.robot": "The arm is dusty."}))[0]
    assert "a café sugar lump" in request.prompt and "The arm is dusty." in request.prompt
    robot = request.references[1]
    assert robot[len(robot) // 2, 0].tolist() == [0, 0, 255] and robot[0, 0].tolist() == [255] * 3


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"step": "3"}, 'Did you mean "steps"'),
        ({"size": "big"}, "WIDTHxHEIGHT"),
        ({"size": "32x32", "grid": "32"}, "no room for 2 cameras"),
        ({"frames": "9", "overlap": "5"}, "more than half"),
        ({"arguments": "[1]"}, "JSON object"),
        ({"text.objects.cub": "x"}, 'Did you mean "cube"'),
        ({"generator": "paint"}, "neither"),
        ({"generator": "absent.py:paint"}, "cannot be loaded"),
        ({"generator": "json:paint"}, "no function"),
        ({"robot": __file__}, "cannot be read as a PNG"),
        ({"contract": "absent"}, "has no contract.yaml"),
    ],
)
def test_bad_settings_are_named(settings, said):
    with pytest.raises(InputError, match=said):
        contract(**settings)


def test_a_contract_names_no_file_outside_its_folder(tmp_path):
    with pytest.raises(InputError, match="within the contract's folder"):
        contract(contract=saved({"contract.yaml": json.dumps({"robot": "../x.png"}).encode()}, tmp_path))


def test_a_contract_alone_runs_no_code(tmp_path):
    (tmp_path / "paint.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef paint(request): ...")
    terms = {"settings": {"generator": f"{tmp_path / 'paint.py'}:paint"}}
    folder = saved({"contract.yaml": json.dumps(terms).encode()}, tmp_path)
    with pytest.raises(InputError, match=r"paint\.py:paint, which is code.*--set generator="):
        Video().contract(
            {"contract": folder}, Commission(sample=ROLLOUT.model, scene=None, look=parse_look(None, None))
        )
    assert not (tmp_path / "ran").exists()
