"""Rewrite constraints.txt with what pip would install into an empty environment today."""

import json
import subprocess
import sys
from pathlib import Path

HEADER = "# The versions that `make` installs and CI tests. `make pins` rewrites this file."

command = [sys.executable, "-m", "pip", "install", "--quiet", "--dry-run", "--ignore-installed", "--report", "-"]
# Where this release is offered without CUDA, that build is taken, and it is several gigabytes smaller.
command += ["torch==2.13.0"]
report = json.loads(subprocess.run([*command, ".[dev]"], check=True, stdout=subprocess.PIPE).stdout)
packages = [each["metadata"] for each in report["install"] if not each["is_direct"]]
pins = [f"{each['name']}=={each['version'].partition('+')[0]}" for each in packages]
Path("constraints.txt").write_text("\n".join([HEADER, *sorted(pins, key=str.lower)]) + "\n")
