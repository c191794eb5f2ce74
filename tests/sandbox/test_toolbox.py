import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from episodes import causes, installed
from rigfarm import api
from rigfarm.author.toolbox import Origin, Toolbox
from rigfarm.author.toolbox.guides import OBJECT_EXAMPLE, SKILL_EXAMPLE
from rigfarm.cli import main
from rigfarm.errors import InputError
from rigfarm.expert import shapes
from rigfarm.model import Goal, pack, unpack
from rigfarm.model.objects.blueprints import Built
from rigfarm.model.objects.sections import BULGE, area, convex_sections
from rigfarm.model.task import TaskFile
from rigfarm.simulate import execute, expert_for, load_task, resolve

TOOLS = Path(__file__).with_name("tools")
BUILDER = '''
import random
from rigfarm.expert.shapes import *
CUBE = box((0.04, 0.04, 0.04), (0, 0, 0.02))
def build():
    """A thing that has some fault."""
    return {}
def test():
    assert build().mass < 0.1
'''
SKILL = '''
OBJECTS = {{"block": {{"kind": "block", "size": [0.05, 0.2, 0.3], "at": [0, 0.3], "fixed": True}},
           "other": {{"kind": "block", "at": [0, -0.3]}}}}
def odd(arm, thing):
    """A skill that has some fault."""
    {}
def test(world):
    arm = world.arm_for(world["block"])
    before = arm.tool.xyz
    yield from odd(arm, world["block"])
    assert {}
'''
KNOCK = "yield arm.move((thing.pose.xyz[0], *arm.tool.xyz[1:]), straight=True)"


def offer(name, source, request="a test", **options):
    rig, simulator = installed().rig("piper-dual"), installed().simulators["mujoco"]
    origin = Origin(request=request, agent="files")
    return Toolbox().add(name, source, origin=origin, rig=rig, simulator=simulator, **options)


@pytest.fixture
def task(confined, tmp_path):
    """A folder that names two builders of the library, and has a skill of its own."""
    for name in ("hoop", "post"):
        assert offer(name, (TOOLS / f"{name}.py").read_text(), "stack the doughnuts").admitted
    folder = tmp_path / "ma tâche"
    (folder / "tools").mkdir(parents=True)
    files = {
        "task.yaml": "version: 1\ninstruction: Put the ring on the post.\nobjects:\n"
        "  ring: {kind: hoop, at: [0, 0.25], outer: 0.027}\n  post: {kind: post, at: [0, 0.1]}\n",
        "goal.yaml": "version: 1\nall:\n  - {type: inside, object: ring, container: post, max_height: 0.002}\n",
        "expert.py": "from tools.thread import thread\ndef solve(world):\n"
        "    yield from thread(world.arm_for(world['ring']), world['ring'], world['post'])\n",
        "tools/thread.py": "def thread(arm, ring, post):\n    yield arm.pick(ring, to=post)\n"
        "    yield arm.place(inside=post)\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("a chest with drawers", "cabinet"),
        ("pressing buttons", "press"),
        ("weighs things in grams", "scale"),
        ("events in this order", "in_order"),
        ("fold a cloth", "fold"),
    ],
)
def test_a_search_finds_what_is_built_in(query, name):
    assert name in [entry.name for entry in Toolbox().search(query, most=3)]
    assert Toolbox().search("the xylophone of") == []


def test_every_usage_is_valid_as_shown():
    for entry in Toolbox().entries(["object"]):
        TaskFile(version=1, instruction="Go.", objects={"it": yaml.safe_load(entry.usage)})
    shown = {entry.name: str(entry) for entry in Toolbox().entries()}
    assert "yield arm.strike(target, *, height=0.07)" in shown["strike"]
    assert "drawer (slides 0.139 m, by a handle)" in shown["cabinet"]
    Goal(version=1, all=[yaml.safe_load(re.sub("[<>]", "", shown["inside"].splitlines()[0]))])


def test_the_guides_examples_are_admitted_and_found_by_the_next_request(confined):
    manual = (Path(__file__).parents[2] / "docs" / "toolbox.md").read_text()
    assert all(example in manual for example in (OBJECT_EXAMPLE, SKILL_EXAMPLE))
    assert offer("mug", OBJECT_EXAMPLE, "serve coffee").admitted and offer("set_beside", SKILL_EXAMPLE).admitted
    mug = Toolbox().search("something with a handle, for coffee")[0]
    assert (mug.name, mug.origin.request, mug.origin.agent) == ("mug", "serve coffee", "files")
    assert "0.072 x 0.1 x 0.08 m, hollow" in str(mug)
    assert Toolbox().search("leave it next to another", ["skill"])[0].name == "set_beside"
    assert "has one of that name" in str(offer("mug", OBJECT_EXAMPLE, "another request"))


@pytest.mark.parametrize(
    ("returned", "problem"),
    [
        ("thing(box((40, 40, 40), (0, 0, 20)), mass=0.03)", "line 7: piece: a piece must measure"),
        ("thing(box((1, 1, 1), (0, 0, 0.5)), mass=30)", "1 m long"),
        ("thing(box((0.04, 0.04, 0.04), (0, 0, 0)), mass=0.03)", "lowest point is at z = -0.0200"),
        ("thing(box((0.04, 0.04, 0.04), (0.1, 0, 0.02)), mass=0.03)", "over the origin"),
        ("thing(CUBE, mass=5)", "Of wood it would weigh 0.038 kg"),
        ("thing([CUBE, ball(0.01, (0, 0, 0.053))], mass=0.03)", "sphere piece about (0, 0, 0.053) floats"),
        ("thing([CUBE, ball(0.01, (0, 0, 0.04), decal=True)], mass=0.03)", "drawn 10 mm outside all that collides"),
        ("thing(CUBE, mass=0.03, hollow=CUBE)", "mostly filled"),
        ("thing(CUBE, mass=0.03, parts={'tip': (0, 0, 0.1)})", '"tip" at (0, 0, 0.1) is outside'),
        ("thing(turned([(0, 0), (0.02, 0.04), (0.02, 0), (0, 0.04)]), mass=0.03)", "crosses itself"),
        ("thing(hull([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0), (0.1, 0.1, 0)]), mass=0.03)", "every way"),
        ("thing([CUBE, box((0.2, 0.04, 0.04), (0.08, 0, 0.06))], mass=0.09)", "Left on a table, odd moves"),
        ("thing(CUBE, mass=0.03 + random.random() / 99)", "different objects"),
        ("thing(CUBE, mass=0.2)", "line 9: AssertionError: assert build().mass < 0.1"),
        ("CUBE", "must return thing(...)"),
        ("open('/' + __name__ + '/no such file', 'w')", "Error"),
        ("bytearray(1 << 30)", "needed over 512 MiB"),
        ("(", "never closed"),
    ],
)
def test_a_faulty_builder_is_told_why(confined, returned, problem):
    assert problem in str(offer("odd", BUILDER.format(returned)))
    assert Toolbox().own() == []


def test_a_file_must_be_a_described_and_tested_tool(confined):
    good = BUILDER.format("thing(CUBE, mass=0.03)")
    for name, source, options, problem in (
        ("../odd", good, {}, "A tool's name"),
        ("cup", good, {}, "built in"),
        ("odd", "x = 1", {}, "Define build()"),
        ("odd", good, {"kinds": ["skill"]}, "No object may be added"),
        ("odd", good.replace("build().mass < 0.1", "True"), {}, "Define test()"),
        ("odd", good.replace('"""A thing that has some fault."""', ""), {}, "docstring"),
        ("odd", good.replace("def build()", "def build(at=1, size=CUBE)"), {}, "plain numbers"),
        ("odd", good + "#" * (1 << 17), {}, "128 KiB"),
    ):
        assert problem in str(offer(name, source, **options))


def test_parts_move_and_never_through_their_object(confined):
    source = (TOOLS / "desk_toy.py").read_text()
    assert "lid (turns 1.5 rad, by a handle), bolt (slides 0.06 m, by a handle)" in str(offer("desk_toy", source))
    assert '"lid" goes through the object' in str(offer("desk_toy", source.replace("axis=1", "axis=-1")))


@pytest.mark.parametrize(
    ("body", "claim", "problem"),
    [
        ("yield arm.grip()", "arm.holding is None", "passes even if odd.. does nothing"),
        ("yield arm.grip()", "arm.tool.xyz[2] > before[2] + 0.1", "line 11: AssertionError"),
        (KNOCK, "arm.tool.xyz[0] > before[0] + 0.01", "(collision|penetration|force_spike): "),
    ],
)
def test_a_faulty_skill_is_told_why(confined, body, claim, problem):
    admission = offer("odd", SKILL.format(body, claim))
    assert not admission.admitted and re.search(problem, str(admission))


@pytest.mark.slow
def test_a_task_carries_its_tools_and_runs_without_the_library(task, piper_dual):
    """Its ring is so low that the jaws must take it by their tips."""
    with pytest.raises(InputError, match=r'objects.ring: no kind "hoop".*rigfarm tools equip'):
        load_task(task)
    assert api.equip_task(task) == ("hoop", "post", "thread")
    shutil.rmtree(Toolbox().library.folder)
    loaded = load_task(task)
    text, assets = pack(loaded)
    assert unpack(type(loaded), text, assets.__getitem__) == loaded and str(task) not in text
    with expert_for(loaded) as expert:
        execution = execute(resolve(piper_dual, None, loaded, 0), installed().simulators["mujoco"], expert)
    assert causes(loaded, execution) == []


def test_loading_runs_no_builder_and_notices_an_edit(task):
    Toolbox().equip(task)
    before, builder = load_task(task), task / "tools" / "hoop.py"
    builder.write_text(builder.read_text() + "\nraise SystemExit('it ran')\n")
    with pytest.raises(InputError, match=r"tools/hoop.py has not been run"):
        load_task(task)
    with pytest.raises(InputError, match="it ran"):
        Toolbox().equip(task)
    Toolbox().equip(task, renew=True)
    assert load_task(task) == before
    written = (task / "task.yaml").read_text()
    for values, problem in (("outr: 0.03", 'Did you mean "outer"'), ("outer: 0.5", "no real thing")):
        (task / "task.yaml").write_text(written.replace("outer: 0.027", values))
        with pytest.raises(InputError, match=f"objects.ring: .*{problem}"):
            Toolbox().equip(task)


def test_the_commands(confined, capsys):
    assert main(["tools", "add", str(TOOLS / "hoop.py"), "--rig", "piper-dual"]) == 0
    assert "hoop: object, by user on 2" in capsys.readouterr().out
    (damaged := Toolbox().library.folder / "bad.json").write_text("[" * 9999)
    assert main(["tools", "list", "--json"]) == 0
    out, err = capsys.readouterr()
    assert [tool["name"] for tool in json.loads(out)["tools"]] == ["hoop"] and "tools remove bad" in err
    assert [main(["tools", "remove", name]) for name in ("hoop", "bad", "hoop", "../x")] == [0, 0, 2, 2]
    assert not damaged.exists()


def test_a_ring_has_the_textbooks_inertia_at_any_size():
    figures = Built.figures(
        "tube", shapes.thing(shapes.turned([(0.02, 0), (0.03, 0), (0.03, 0.05), (0.02, 0.05)]), mass=1)
    )
    inertia = Built(**figures | {"size": 0.12}).build("tube").links[0].inertia
    assert inertia.centre == pytest.approx((0, 0, 0.05), abs=1e-5)
    assert inertia.tensor[2][2] == pytest.approx((0.04**2 + 0.06**2) / 2, rel=0.02)


@given(st.lists(st.integers(5, 30), min_size=4, max_size=20))
def test_convex_sections_add_up_to_their_outline(millimetres):
    angles = np.arange(len(millimetres)) * 2 * np.pi / len(millimetres)
    outline = (np.c_[np.cos(angles), np.sin(angles)] * np.c_[millimetres] / 1000 + 0.04).round(5)
    sections = convex_sections(outline.tolist())
    excess = sum(ConvexHull(section).volume for section in sections) - area(outline)
    assert -1e-9 <= excess <= BULGE * sum(np.ptp(section[:, 1]) for section in sections) + 1e-9
    assert shapes.turned(outline.tolist()).solids()
