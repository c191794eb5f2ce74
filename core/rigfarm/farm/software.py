"""The software that episodes depend on. Nothing heavy is imported here."""

import hashlib
from contextlib import suppress
from importlib import metadata, util
from pathlib import Path
from typing import Any

_PACKAGES = ("numpy", "scipy", "mujoco", "pybullet", "pin", "numba", "av")


def installed_packages() -> dict[str, str]:
    """The versions of the plugins, and of the libraries that compute."""
    plugins = {entry.dist.name for entry in metadata.entry_points(group="rigfarm") if entry.dist}
    versions = {}
    for name in (*sorted(plugins), *_PACKAGES):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def describe() -> dict[str, Any]:
    """With a hash of Rigfarm's own code, as two checkouts may differ under one version."""
    code = hashlib.sha256()
    for name in sorted({entry.module.partition(".")[0] for entry in metadata.distribution("rigfarm").entry_points}):
        spec = util.find_spec(name)
        for folder in (spec and spec.submodule_search_locations) or ():
            for path in sorted(Path(folder).rglob("*.py")):
                code.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return {"packages": installed_packages(), "code": code.hexdigest()[:12]}


def mismatch(ours: dict[str, Any], theirs: dict[str, Any]) -> str | None:
    """How another machine's differs, in a sentence. A package that one of them lacks may well not be needed."""
    other = [
        f"{name} {version}, not {ours['packages'][name]}"
        for name, version in theirs["packages"].items()
        if ours["packages"].get(name, version) != version
    ]
    if other:
        return f"It has {'; '.join(other)}. Install the same versions there."
    if ours["code"] != theirs["code"]:
        return f"Its Rigfarm has other code ({theirs['code']}, not {ours['code']}). Install the same commit there."
    return None
