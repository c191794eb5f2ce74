"""The task in the guide runs as it is printed."""

import re
from pathlib import Path

from episodes import causes, run
from rigfarm.simulate import load_task


def test_the_guides_task_is_admitted(piper_dual, tmp_path):
    guide = (Path(__file__).parents[2] / "docs/tasks.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"^## (\S+): .*?```\w+\n(.*?)```", guide, re.DOTALL | re.MULTILINE):
        (tmp_path / name).write_text(text)
    task = load_task(tmp_path)
    assert causes(task, run(task, piper_dual)) == []
