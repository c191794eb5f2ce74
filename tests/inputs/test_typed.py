"""YAML and JSON as people type and save them."""

import pytest

from rigfarm.errors import InputError
from rigfarm.model import parse_json, parse_yaml
from rigfarm.model.reading import read_yaml

TEXT = "name: côté\ntable:\n  top: {at: [0.5, 1], yaw: 0}\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_marks_line_ends_and_blank_rows_change_nothing(tmp_path, encoding):
    (path := tmp_path / "a.yaml").write_bytes(TEXT.replace("\n", "\r\n\r\n").encode(encoding))
    assert read_yaml(path) == {"name": "côté", "table": {"top": {"at": [0.5, 1], "yaw": 0}}}


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_yaml, f"My rig\n{TEXT}", "line 1: 'My rig' is no `key: value`"),
        (parse_yaml, TEXT.replace(",", ";"), "line 3: a semicolon"),
        (parse_yaml, TEXT.replace("  ", "\t"), "line 3: indented with a tab"),
        (parse_yaml, TEXT.replace("name: ", "name:\u00a0"), "line 1: a no-break space"),
        (parse_json, "My lens\n[1]", "no titles"),
        (parse_json, "[1; 2]", "where it says '; 2]'"),
        (parse_json, "[1,]", "a comma stands before ]"),
        (parse_json, "[1,", "cut off"),
    ],
)
def test_the_cause_is_named(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text, "file")
