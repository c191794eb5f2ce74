import contextlib
import re

import mujoco
import numpy as np
import pinocchio
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from rigfarm.errors import InputError
from rigfarm.model import forward_kinematics, joints_of, vertices_of
from rigfarm_robots.analysis import robot as analysis
from robots.descriptions import arm, joint, link, link_named, mesh, noted, read, sliders, urdf, write_cube

TOY = urdf(arm(), sliders(mimic=True))
MJCF = """<mujoco model="toy"><compiler angle="degree"/><option timestep="0.1"/>
<default><joint range="-100 100"/><geom type="capsule" size="0.02" fromto="0 0 0 0 0 0.1"/></default>
<worldbody><light/>
<body name="base"><geom/>
 <body name="l1" pos="0 0.01 0.15" euler="10 20 30"><joint name="j1" pos="0.01 0.02 0" ref="20"/><geom/>
  <body name="l2" pos="0 0 0.15"><joint name="j2" axis="0 1 0"/><joint name="j3" axis="1 0 0" pos="0 0 -0.02"/><geom/>
   <body name="l3" pos="0 0 0.15"><joint name="j4"/><geom/></body></body></body></body>
<body name="ball" pos="1 0 0"><freejoint/><geom/></body></worldbody>
<actuator><motor joint="j2" gear="5" ctrlrange="-2 2"/><position joint="j3" forcerange="-7 7"/></actuator>
<keyframe><key name="home" qpos="0.1 0.2 0.3 0.4 1 0 0 1 0 0 0"/></keyframe></mujoco>"""


def size_of_base(robot):
    return np.ptp(vertices_of(robot.links[0].visuals), axis=0)


@settings(max_examples=5)
@given(seed=st.integers(0, 1000))
def test_urdf_kinematics_and_inertia_are_pinocchios(tmp_path_factory, seed):
    random = np.random.default_rng(seed)

    def triple(scale):
        return " ".join(map(str, random.uniform(-scale, scale, 3)))

    inertial = '<origin xyz="{}" rpy="{}"/><mass value="1"/>'
    inertial += '<inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="0" iyz="0.002"/>'
    parts = [
        f'<link name="l{i}"><inertial>{inertial.format(triple(0.1), triple(3))}</inertial></link>' for i in range(4)
    ]
    parts += [
        joint(f"j{i}", f"l{i - 1}" if i else "base", f"l{i}", triple(0.3), triple(1), rpy=triple(3)) for i in range(4)
    ]
    robot, model = read(tmp_path_factory.mktemp("toy"), urdf(*parts)), pinocchio.buildModelFromXML(urdf(*parts))
    data, positions = model.createData(), random.uniform(-2, 2, 4)
    pinocchio.forwardKinematics(model, data, positions)
    ours = forward_kinematics(robot.links, dict(zip(robot.joints, positions, strict=True)))
    assert ours["l3"] == pytest.approx(data.oMi[4].homogeneous, abs=1e-9)
    assert np.array(link_named(robot, "l3").inertia.tensor) == pytest.approx(model.inertias[4].inertia)


def test_mjcf_kinematics_are_mujocos_with_joints_off_the_origin(tmp_path):
    robot, model = read(tmp_path, MJCF, "toy.xml"), mujoco.MjModel.from_xml_string(MJCF)
    data = mujoco.MjData(model)
    data.qpos[:4] = robot.home
    mujoco.mj_kinematics(model, data)
    ours = forward_kinematics(robot.links, dict(zip(robot.joints, robot.home, strict=True)))
    assert robot.home == (0.1, 0.2, 0.3, 0.4)
    for name in ("l1", "l2", "l3"):
        assert ours[name][:3, 3] == pytest.approx(data.body(name).xpos, abs=1e-9)
        assert ours[name][:3, :3].ravel() == pytest.approx(data.body(name).xmat, abs=1e-9)
    assert [joints_of(robot.links)[name].effort for name in ("j2", "j3")] == [10, 7]
    assert noted(robot, "left out", "ball")


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + TOY.replace("><", ">\r\n<").encode(),
        ('<?xml version="1.0" encoding="utf-16"?>' + TOY).encode("utf-16"),
        ('\n<!-- für -- alle --><?xml version="1.0"?>' + TOY).encode("cp1252"),
        re.sub(r"(\d)\.(\d)", r"\1,\2", TOY).encode(),
    ],
    ids=["bom-crlf", "utf-16", "comment-first", "decimal-commas"],
)
def test_files_are_read_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content, "mön bras/Toy.URDF") == read(tmp_path, TOY)


@pytest.mark.parametrize(
    "reference",
    [
        "package://no_such_name/meshes/base.stl",
        "/home/someone/ws/src/toy/meshes/base.stl",
        "file://C:\\ws\\toy\\meshes\\base.stl",
        "$(find toy)/meshes/base.stl",
        "../meshes/base.stl",
        "package://toy/Meshes/BASE.STL",
    ],
)
def test_meshes_are_found_by_the_end_of_their_path(tmp_path, reference):
    write_cube(tmp_path / "meshes" / "base.stl")
    write_cube(tmp_path / "other" / "base.stl", 0.3)
    assert size_of_base(read(tmp_path, urdf(arm(), base=mesh(reference)), "urdf/toy.urdf")) == pytest.approx(0.1)


@pytest.mark.parametrize(("edge", "scale", "note"), [(100, "1", "millimetres"), (0.1, "0.001", "metres already")])
def test_meshes_in_the_wrong_unit_are_rescaled(tmp_path, edge, scale, note):
    write_cube(tmp_path / "base.stl", edge)
    robot = read(tmp_path, urdf(arm(), base=mesh("base.stl", f'scale="{scale} {scale} -{scale}"')))
    assert size_of_base(robot) == pytest.approx(0.1)
    surface = robot.links[0].visuals[0].geometry.mesh
    assert trimesh.Trimesh(surface.vertices, surface.faces).volume == pytest.approx(0.001)
    assert noted(robot, note, "base.stl")


def test_a_dae_keeps_its_unit_and_colour(tmp_path):
    cube = trimesh.creation.box((10, 10, 10))
    cube.visual.face_colors = (255, 0, 0, 255)
    text = cube.export(file_type="dae").decode().replace("<asset>", '<asset><unit name="cm" meter="0.01"/>', 1)
    (tmp_path / "base.dae").write_text(text)
    robot = read(tmp_path, urdf(arm(), base=mesh("base.dae")))
    assert size_of_base(robot) == pytest.approx(0.1)
    assert robot.links[0].visuals[0].material.color == (1, 0, 0)


def test_an_obj_keeps_its_texture(tmp_path):
    Image.new("RGB", (8, 8), (0, 90, 200)).save(tmp_path / "paint.png")
    (tmp_path / "base.mtl").write_text("newmtl paint\nKd 1 1 1\nmap_Kd paint.png\n")
    corners = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
    (tmp_path / "base.obj").write_text(f"mtllib base.mtl\nusemtl paint\n{corners}f 1/1 2/2 3/3\n")
    (visual,) = read(tmp_path, urdf(arm(), base=mesh("base.obj"))).links[0].visuals
    assert visual.material.texture.pixels[0, 0].tolist() == [0, 90, 200]
    assert visual.geometry.mesh.uv[visual.geometry.mesh.vertices[:, 1].argmax()].tolist() == [0, 0]


ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
BROKEN = {
    "the XML is cut off": TOY[: len(TOY) // 2],
    "not XML": "",
    'declares the XML entity "e0"': f'<!DOCTYPE robot [<!ENTITY e0 "ha">{ENTITIES}]><robot name="&e9;"/>',
    "elements deep": f"<robot>{'<a>' * 500}{'</a>' * 500}</robot>",
    'link "base": no file "gone.stl"': urdf(arm(), base=mesh("gone.stl")),
    "empty.stl holds no triangles": urdf(arm(), base=mesh("empty.stl")),
    "git lfs pull": urdf(arm(), base=mesh("pointer.stl")),
    "bomb.dae declares an XML entity": urdf(arm(), base=mesh("bomb.dae")),
    "kinematic cycle leaves": urdf(arm(), joint("back", "l4", "base")),
    "child of both j2 and back": urdf(arm(), joint("back", "l4", "l2")),
    'no link "l_4". Did you mean "l4"': urdf(arm(), link("x"), joint("jx", "l_4", "x")),
    'mimics no joint "slide_c"': TOY.replace('mimic joint="slide_a"', 'mimic joint="slide_c"'),
    'xyz="0 0 nan">: expected 3 numbers': TOY.replace("0 0 0.15", "0 0 nan"),
    "Lengths must be in metres": TOY.replace("0 0 0.15", "0 0 150"),
    "no joint that moves": urdf(),
    "<plugin> is not read": MJCF.replace("<light/>", '<plugin plugin="anything"/>'),
    "<replicate> is not read": MJCF.replace("<light/>", '<replicate count="999999999"><geom/></replicate>'),
    "toy.urdf is included twice": MJCF.replace("<light/>", '<include file="toy.urdf"/>'),
    "MuJoCo refuses it": MJCF.replace('joint="j2"', 'joint="j9"'),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_broken_descriptions_are_refused_with_the_cause(tmp_path, cause):
    (tmp_path / "empty.stl").write_bytes(bytes(84))
    (tmp_path / "pointer.stl").write_text("version https://git-lfs.github.com/spec/v1\n")
    (tmp_path / "bomb.dae").write_text(f'<!DOCTYPE COLLADA [<!ENTITY e0 "ha">{ENTITIES}]><COLLADA>&e9;</COLLADA>')
    with pytest.raises(InputError, match=re.escape(cause)) as refusal:
        read(tmp_path, BROKEN[cause])
    assert str(refusal.value).startswith(str(tmp_path / "toy.urdf"))


@settings(max_examples=15)
@given(
    data=st.data(), text=st.sampled_from([TOY, MJCF]), value=st.sampled_from(["", "0", "-1", "1e300", "0 0 0", "l1"])
)
def test_any_one_wrong_value_gives_a_robot_or_a_message(tmp_path_factory, data, text, value):
    start, end = data.draw(st.sampled_from([match.span(1) for match in re.finditer(r'="([^"]*)"', text)]))
    with contextlib.suppress(InputError):
        robot = read(tmp_path_factory.mktemp("toy"), text[:start] + value + text[end:])
        assert all(each.lower <= each.upper for each in joints_of(robot.links).values())


def test_the_cache_follows_content_not_paths(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGFARM_CACHE", str(tmp_path / "cache"))
    analyses, analyse = [], analysis.analyse
    monkeypatch.setattr(analysis, "analyse", lambda description: analyses.append(1) or analyse(description))
    text = urdf(arm(), base=mesh("base.stl"))
    for folder in "ab":
        write_cube(tmp_path / folder / "base.stl")
    assert read(tmp_path / "a", text) == read(tmp_path / "b", text)
    assert len(analyses) == 1
    write_cube(tmp_path / "b" / "base.stl", 0.2)
    assert size_of_base(read(tmp_path / "b", text)) == pytest.approx(0.2)
    (entry,) = (tmp_path / "cache" / "robots").iterdir()
    entry.write_bytes(entry.read_bytes()[:-200])
    assert size_of_base(read(tmp_path / "b", text)) == pytest.approx(0.2)
    assert len(analyses) == 3
