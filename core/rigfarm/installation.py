"""What is installed, and whether it works. Nothing heavy is imported here, as that may be the thing that is broken."""

import importlib
import platform
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from importlib import metadata
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rigfarm.registry import Registry

_LIBRARIES = {
    "numpy": ("numpy", "arrays"),
    "scipy": ("scipy.spatial", "geometry"),
    "pin": ("pinocchio", "kinematics and collision checks"),
    "numba": ("numba", "drawing"),
    "opencv-python-headless": ("cv2", "pictures"),
    "av": ("av", "video"),
    "pyarrow": ("pyarrow.parquet", "datasets"),
}
"""By package: the compiled libraries that core depends on, each with its module and its use."""
_EXTRAS = {
    "gymnasium": ("gymnasium", "the Gymnasium environment"),
    "dm-control": ("dm_env", "the dm_control environment"),
    "ray": ("ray", "--ray"),
}
"""The same for the extras that no plugin answers for."""


@dataclass(frozen=True, kw_only=True)
class Listing:
    """Names, by kind."""

    robots: tuple[str, ...]
    rigs: tuple[str, ...]
    tasks: tuple[str, ...]
    simulators: tuple[str, ...]
    sources: tuple[str, ...]
    renderers: tuple[str, ...]
    agents: tuple[str, ...]

    @classmethod
    def of(cls, registry: "Registry") -> Self:
        """What a registry holds."""
        return cls(**{field.name: tuple(sorted(getattr(registry, field.name))) for field in fields(cls)})


@dataclass(frozen=True)
class Check:
    """One thing that was tried."""

    name: str
    passed: bool
    detail: str
    """What was found, or the command that installs it."""
    required: bool = True
    """False for what only one plugin needs, or can do without."""


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """The state of an installation."""

    passed: bool
    """Whether every required check passed."""
    checks: tuple[Check, ...]

    @classmethod
    def of(cls, load_registry: Callable[[], "Registry"]) -> Self:
        """Try the libraries, and if they work, the cache and each plugin."""
        checks = [Check("rigfarm", True, f"{metadata.version('rigfarm')} on Python {platform.python_version()}")]
        checks += [_library(package, *entry) for package, entry in _LIBRARIES.items()]
        passed = {check.name for check in checks if check.passed}
        if "av" in passed:
            checks.append(_encoder())
        if {"numpy", "scipy"} <= passed:
            checks += [_cache(), _sandbox(), *_plugins(load_registry())]
        checks += [_extra(package, *entry) for package, entry in _EXTRAS.items()]
        return cls(passed=all(check.passed for check in checks if check.required), checks=tuple(checks))


def _library(package: str, module: str, use: str) -> Check:
    try:
        imported = importlib.import_module(module)
    except Exception as error:
        return Check(package, False, f"{error}. Run: pip install --force-reinstall {package}")
    top = importlib.import_module(imported.__name__.partition(".")[0])
    return Check(package, True, f"{getattr(top, '__version__', 'installed')}, for {use}")


def _extra(name: str, module: str, use: str) -> Check:
    try:
        version = importlib.import_module(module).__version__
    except Exception as error:
        return Check(name, False, f"{error}. For {use}, run: pip install 'rigfarm[{name}]'", required=False)
    return Check(name, True, f"{module} {version}, for {use}", required=False)


def _encoder() -> Check:
    import av

    if "libx264" in av.codecs_available:
        return Check("H.264 encoder", True, "libx264")
    return Check(
        "H.264 encoder", False, "this av has no libx264. Run: pip install --force-reinstall --only-binary av av"
    )


def _cache() -> Check:
    from rigfarm.model import cache_folder

    folder = cache_folder().absolute()
    try:
        with tempfile.TemporaryFile(dir=next(path for path in (folder, *folder.parents) if path.exists())):
            return Check("cache", True, str(folder), required=False)
    except OSError as error:
        return Check("cache", False, f"{folder}: {error.strerror}. Set RIGFARM_CACHE to a folder.", required=False)


def _sandbox() -> Check:
    try:
        from rigfarm.simulate.sandbox import DESCRIPTIONS, require_sandbox

        return Check("sandbox", True, DESCRIPTIONS[require_sandbox()], required=False)
    except Exception as error:
        return Check("sandbox", False, str(error), required=False)


def _plugins(registry: "Registry") -> Iterator[Check]:
    from rigfarm.protocols import Diagnosable

    for label, why in registry.broken.items():
        yield Check(f"plugin {label}", False, why)
    for shelf in (
        registry.robots,
        registry.robot_formats,
        registry.simulators,
        registry.sources,
        registry.renderers,
        registry.agents,
    ):
        for name, plugin in shelf.items():
            if not isinstance(plugin, Diagnosable):
                continue
            label = f"{shelf.noun} {name}"
            try:
                yield from [Check(f"{label}: {n.name}", n.met, n.detail, required=False) for n in plugin.needs()]
            except Exception as error:
                yield Check(label, False, f"{type(error).__name__}: {error}")
