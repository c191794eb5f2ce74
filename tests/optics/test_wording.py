"""Looks in words."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigfarm.errors import InputError
from rigfarm.model import EpisodeModel, Scene
from rigfarm.optics import check_look, draw_appearance, parse_look
from rigfarm.optics import vocabulary as v
from rigfarm.optics.wording import KNOWN

SCENE = Scene(cameras={})


@pytest.fixture(scope="module")
def drawn(piper_dual):
    def appearance(text, seed=0):
        look = parse_look(text, None)
        check_look(look, "raster", objects=["cup_a", "towel", "orange"])
        return draw_appearance(look, EpisodeModel(rig=piper_dual, objects=(), instruction=""), None, seed)

    return appearance


def named(color):
    """The nearest of a few plain colours."""
    return min(
        ("red", "green", "blue", "white", "black", "yellow"),
        key=lambda k: np.abs(np.subtract(v.COLORS[k], color)).sum(),
    )


@pytest.mark.parametrize(
    "text",
    [
        "red checked tablecloth, blue light",
        "A red-and-white gingham table cloth under blue lighting.",
        "the tablecloth is red and checkered and the light is blue",
        "blue light red checked tablecloth",
        "light: blue; table: cloth with red checks",
        "wooden table covered with a red checked cloth, lit by blue lamps",
        "RED CHEQUERED TABLECLOTH + blue light",
    ],
)
def test_one_look_in_many_words(drawn, text):
    appearance = drawn(text)
    table, (red, green, blue) = appearance.table, appearance.lighting.tint
    assert (table.pattern, table.motif.figure) == ("cloth", "checked")
    assert (named(table.color), named(table.motif.color)) == ("white", "red")
    assert blue > 2 * max(red, green)


@pytest.mark.parametrize(
    ("text", "ground", "ink"),
    [
        ("blue tablecloth with white dots", "blue", "white"),
        ("white dots on a blue tablecloth", "blue", "white"),
        ("tablecloth with red dots", "white", "red"),
        ("red polka-dot tablecloth", "red", "white"),
        ("yellow and black striped table", "yellow", "black"),
        ("green table with white stripes and blue walls", "green", "white"),
        ("#1030c0 mat with a grid", "blue", "white"),
    ],
)
def test_which_colour_is_the_figures(drawn, text, ground, ink):
    table = drawn(text).table
    assert (named(table.color), named(table.motif.color)) == (ground, ink)


def test_light_and_dark_are_shades_or_lamps_by_their_place(drawn):
    usual, pale, dark = (drawn(f"plain+{text} blue table") for text in ("", "light", "dark"))
    assert sum(dark.table.color) < sum(usual.table.color) < sum(pale.table.color)
    assert usual.lighting == pale.lighting == dark.lighting
    dim = drawn("plain+blue table, dim, warm light from the left")
    assert dim.table == usual.table and dim.lighting.level < 0.5 * usual.lighting.level
    assert dim.lighting.kelvin < 5000 and dim.lighting.key.direction[1] > 0.7


def test_what_words_leave_open_varies_but_cameras_stay_unless_random_is_asked_for(drawn, piper_dual):
    first, second = drawn("marble table", 1), drawn("marble table", 2)
    assert first.table.color == second.table.color and first.lighting != second.lighting
    assert first.cameras == piper_dual.cameras != drawn("random+marble table").cameras
    assert drawn("plain+marble table", 1) == drawn("plain+marble table", 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steampunk table in fog", '"steampunk", "fog"'),
        ("red chekced tablecloth", 'did you mean "checked"'),
        ("not a red table", '"not"'),
        ("marble light", '"marble" with what else is said of the light'),
        ("wooden marble table", '"marble"'),
        ("warm, cool light", '"cool"'),
        ("red and blue table", "two colours"),
        ("large table", "another size"),
        ("random wood table", r'write "random\+"'),
        ("the table", "ask for no colour"),
        ("nappe à carreaux", '"nappe"'),
    ],
)
def test_what_cannot_be_drawn_is_named_unless_the_renderer_takes_any_text(text, message):
    look = parse_look(text, None)
    with pytest.raises(InputError, match=f"the mujoco renderer cannot draw.*{message}"):
        check_look(look, "mujoco")
    check_look(look, "video", any_text=True)
    assert look.text == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("randon", 'Did you mean "random"'),
        ("rael+red table", 'Did you mean "real"'),
        ("real random", r"real\+random"),
        ("a golden robot", "about the robot"),
        ("close-up", "about the cameras"),
        ("slow motion", "about motion"),
        ("red cups", "the task's objects"),
        ("red " * 200, "at most 500"),
        ("red\x00", "UTF-8"),
        ("real+", "no look"),
    ],
)
def test_slips_and_all_but_appearance_are_refused_for_every_renderer(text, message):
    with pytest.raises(InputError, match=message):
        check_look(parse_look(text, SCENE), "video", any_text=True, objects=["cup_a"])


def test_text_goes_over_the_real_look_where_there_is_a_scene_but_cannot_repaint_its_room():
    assert str(parse_look("Teal table", SCENE)) == "real+Teal table"
    with pytest.raises(InputError, match='other walls under "real"'):
        check_look(parse_look("green walls", SCENE), "raster")


@given(
    st.lists(st.sampled_from([*sorted(KNOWN), *v.COLORS, *v.NOUNS, ",", "#000000", "zebra"]), min_size=1, max_size=7)
)
def test_any_words_are_bad_input_or_a_look_and_always_give_an_appearance(piper_dual, words):
    try:
        look = parse_look(" ".join(words), None)
    except InputError:
        return
    appearance = draw_appearance(look, EpisodeModel(rig=piper_dual, objects=(), instruction=""), None, 0)
    assert 0 <= min(appearance.table.mean_color) <= max(appearance.table.mean_color) <= 1
    assert appearance.lighting.level > 0 and min(appearance.lighting.tint) > 0


def test_the_manual_lists_every_word():
    manual = (Path(__file__).parents[2] / "docs/looks.md").read_text()
    listed = {word for line in manual.splitlines() for word in re.split(r" *[|,;:.] *", line)}
    assert not (KNOWN | set(v.NOT_LOOKS)) - listed - v.FILLERS - v.JOINS
