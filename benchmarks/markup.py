"""Does markup in an instruction or a name stay text in every report? Asks Chromium. Needs Linux.

    PYTHONPATH=tests python benchmarks/markup.py

Each of the five pages is made by the product, from input with markup wherever a user's or an agent's words may stand.
A sixth, with the markup pasted in, shows that the check can fail.
"""

import html
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import tiny

from authoring.scripts import Cast, authored, write
from demonstrations import Play, Prop, Step
from ground.synthetic import random_camera, random_joints, recorded_camera, recording_of
from people import egodex
from respondents import calling
from rigfarm import api
from rigfarm.ground import calibrate
from rigfarm.registry import Registry

NAME = "\"'><img class=evil src=x onerror=ran=1>"
WORDS = f"</title></pre></script>{NAME}<script>ran=1</script>"
LOOK = f"""<script>addEventListener("load", () => {{
  document.documentElement.textContent = "FOUND" + JSON.stringify({{
    ran: !!window.ran, elements: document.querySelectorAll(".evil").length,
    as_text: document.body.textContent.split({json.dumps(NAME)}).length - 1}}) + "FOUND"}})</script>"""


def pages(folder: Path) -> dict[str, Path]:
    tiny.command(folder)
    task, rig = (folder / "task").rename(folder / NAME), (folder / "rig.yaml").rename(folder / f"{NAME}.yaml")
    expert = (task / "expert.py").read_text().replace('"some attempts must be rejects"', repr(WORDS))
    (task / "expert.py").write_text(expert.replace("-0.12", "0.05"))
    options = {"rig": rig, "n": 2, "size": (64, 48), "look": "plain", "workers": 1, "instruction": WORDS}
    found = {"farm": api.run(task, out=folder / f"farm {NAME}", **options).report}
    found["comparison"] = api.compare([found["farm"].parent], n=1, out=folder / "comparison.html").page

    cast = Cast(contract=[calling(write("task.yaml", WORDS), (WORDS, {WORDS: WORDS}))])
    authored(folder / "authored", cast, request=WORDS, rounds=1)
    found["authoring"] = folder / "authored/report.html"

    robot, rng = Registry().rig(rig), np.random.default_rng(0)
    joints = random_joints(robot, rng, 5, 0.7)
    camera = recorded_camera(robot, joints, random_camera(robot, joints, rng, size=(400, 300)), rng)
    recording = replace(recording_of(joints, {"front": camera}), path=folder / f"{NAME}.yaml", instruction=WORDS)
    found["calibration"] = calibrate(recording, robot, folder / "scene").report

    block = Prop("block", (0.07, 0.035, 0.04), (0.8, 0.12, 0.1), (0.17, 0.44), 0.5)
    (place := folder / f"video {NAME}").mkdir()
    egodex(place, Play({"block": block}, [Step("right", "block", (0.03, 0.56))]).recording(), llm_description=WORDS)
    found["human video"] = api.calibrate(place / "0.hdf5", rig=rig, out=folder / "human", segmenter=False).report
    return found


def inspect(page: Path, added: str = "") -> dict[str, int]:
    (copy := page.with_name("inspected.html")).write_text(page.read_text() + added + LOOK)
    with tempfile.TemporaryDirectory() as profile:
        flags = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={profile}", "--dump-dom"]
        # The browser has errands of its own on the network, so it is given none.
        command = ["unshare", "-rn", shutil.which("chromium") or "google-chrome", *flags, copy.as_uri()]
        shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return json.loads(html.unescape(shown.split("FOUND")[1]))


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        made = pages(Path(scratch))
        found = {name: inspect(page) for name, page in made.items()}
        control = inspect(made["comparison"], WORDS)
    print(json.dumps(found | {"control": control}, indent=2))
    safe = all(each["as_text"] and not (each["ran"] or each["elements"]) for each in found.values())
    return int(not (safe and control["ran"] and control["elements"]))


if __name__ == "__main__":
    sys.exit(main())
