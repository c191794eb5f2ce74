"""Xacro, against ROS's own expansion and Python's own arithmetic."""

import math
import re
from xml.etree.ElementTree import canonicalize, tostring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigfarm.errors import InputError
from rigfarm.model import joints_of
from rigfarm_robots.reading import xacro_file
from rigfarm_robots.reading.expressions import evaluate, standard_names
from rigfarm_robots.reading.files import Files
from rigfarm_robots.reading.xml_file import read_xml
from robots.descriptions import arm, read, urdf


def expanded(path):
    return xacro_file.expand(read_xml(path), path, Files(path))


def parts(root):
    """Links and joints, with each mesh cut down to its stem: the shared PiPER lacks one DAE."""
    texts = (canonicalize(tostring(each)) for each in root if each.tag in ("link", "joint"))
    return [re.sub(r'filename="[^"]*/(\w+)\.\w+"', r"\1", text) for text in texts]


@pytest.mark.parametrize(
    ("folder", "xacro", "plain"),
    [
        ("piper/piper", "piper_with_gripper_description.xacro", "piper_with_gripper.expanded.urdf"),
        ("tianji_marvin/marvin_description", "marvin.urdf.xacro", "marvin.expanded.urdf"),
    ],
)
def test_makers_files_expand_as_ros_expands_them(shared, folder, xacro, plain):
    folder = shared / "robots" / folder / "urdf"
    assert parts(expanded(folder / xacro)) == parts(read_xml(folder / plain)) != []


def test_a_change_to_an_included_or_loaded_file_is_seen(tmp_path):
    (tmp_path / "config").mkdir()
    text = urdf(
        '<xacro:arg name="file" default="$(find toy)/config/limits.yaml"/>',
        '<xacro:include filename="$(find absent)/gazebo.xacro" optional="true"/>',
        '<xacro:include filename="arm.xacro"/>',
        """<xacro:arm limits="${xacro.load_yaml('$(arg file)')}"/>""",
    )
    for degrees, factor in ((90, 1), (45, 1), (45, 3)):
        body = arm().replace('upper="2"', f'upper="${{limits.joints[0].upper * {factor}}}"')
        macro = f'<robot><xacro:macro name="arm" params="limits unused:=^|1">{body}</xacro:macro></robot>'
        (tmp_path / "arm.xacro").write_text(macro)
        (tmp_path / "config" / "limits.yaml").write_text(f"joints: [{{upper: !degrees {degrees}}}]")
        robot = read(tmp_path, text, "toy.urdf.xacro")
        assert joints_of(robot.links)["j1"].upper == pytest.approx(math.radians(degrees) * factor)


SUMS = st.recursive(
    st.integers(-9, 9).map(str) | st.sampled_from(["pi", "0.5", "math.e"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["({} + {})", "({} * -{})", "({} < {})", "({} or {})", "max({}, {})", "(1 if {} else cos({}))"]
        ),
        inner,
        inner,
    ),
    max_leaves=8,
)


@given(SUMS)
def test_expressions_mean_what_they_mean_in_python(text):
    assert evaluate(text, standard_names()) == eval(text, {"math": math, "pi": math.pi, "cos": math.cos})


def doubling(value):
    steps = (f'<xacro:property name="p{n + 1}" value="{value.replace("P", f"p{n}")}"/>' for n in range(40))
    return f'<xacro:property name="p0" value="ab"/>{"".join(steps)}<a b="${{p40}}"/>'


REFUSED = [
    ("no 'open'", """<a b="${open('ran', 'w')}"/>"""),
    ("not among", '<a b="${().__class__}"/>'),
    ("not among", '<a b="${sin.run}"/>'),
    ("not among", """<a b="${'a'.center(9)}"/>"""),
    ("not among", '<a b="${[x for x in [1]]}"/>'),
    ("not among", '<a b="${(lambda: 1)()}"/>'),
    ("range error", '<a b="${9 ** 9 ** 9}"/>'),
    ("two numbers", """<a b="${'a' * 9999999999}"/>"""),
    ("is not evaluated", '<a b="$(env HOME)"/>'),
    ("is not evaluated", '<a b="$(command touch ran)"/>'),
    ("is not evaluated", '<a b="$(eval 1)"/>'),
    ('argument "kind" has no value', '<a b="$(arg kind)"/><xacro:arg name="other" default=""/>'),
    ('no file "package://other/arm.xacro"', '<xacro:include filename="$(find other)/arm.xacro"/>'),
    ("128 levels", '<xacro:include filename="toy.xacro"/>'),
    ("128 levels", '<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>'),
    ("Undefined parameters", f"""<xacro:macro name="m" params="a:={"a" * 60}'"/><xacro:m/>"""),
    ("100000 characters", doubling("${P}${P}")),
    ("100000 characters", doubling("${[P, P]}")),
    ("100000 characters", """<a b="${load_yaml('aliases.yaml')}"/>"""),
    ("not plain YAML", """<a b="${load_yaml('object.yaml')}"/>"""),
    ("only .yaml files", """<a b="${load_yaml('../private.yaml')}"/>"""),
]


@pytest.mark.parametrize(("cause", "text"), REFUSED, ids=[cause for cause, _ in REFUSED])
def test_what_is_not_plain_data_is_refused(tmp_path, monkeypatch, cause, text):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "toy").mkdir()
    (tmp_path / "private.yaml").write_text("key: 1")
    (folder / "object.yaml").write_text("!!python/name:math.pi ''")
    levels = (f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40))
    (folder / "aliases.yaml").write_text("a0: &a0 {k: 1}\n" + "".join(levels))
    with pytest.raises(InputError, match=re.escape(cause)):
        read(folder, f'<robot><xacro:arg name="a" default=""/>{text}</robot>', "toy.xacro")
    assert not (tmp_path / "ran").exists()


def test_the_environment_is_not_read_and_time_runs_out(tmp_path, monkeypatch):
    monkeypatch.setenv("TOY", "private")
    (path := tmp_path / "toy.xacro").write_text('<robot><a b="$(optenv TOY plain)"/></robot>')
    assert expanded(path)[0].get("b") == "plain"
    monkeypatch.setattr(xacro_file, "MAX_CPU_SECONDS", -1)
    with pytest.raises(InputError, match="takes longer"):
        expanded(path)
