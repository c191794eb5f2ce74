"""Rewrite constraints.txt with what pip would install into an empty environment today."""

import json
import subprocess
import sys
from pathlib import Path

HEADER = "# The versions that `make` installs and CI tests. `make pins` rewrites this file."

command = [sys.executable, "-m", "pip", "install", "--quiet", "--dry-run", "--ignore-installed", "--report", "-"]
report = json.loads(subprocess.run([*command, ".[dev]"], check=True, stdout=subprocess.PIPE).stdout)
pins = [
    f"{each['metadata']['name']}=={each['metadata']['version']}" for each in report["install"] if not each["is_direct"]
]
Path("constraints.txt").write_text("\n".join([HEADER, *sorted(pins, key=str.lower)]) + "\n")
