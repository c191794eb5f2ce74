"""Finding a model's files, and reading their sizes without loading them."""

import json
import logging
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rigfarm.errors import InputError
from rigfarm_renderers.video.settings import Settings

log = logging.getLogger(__name__)

INDEX = "model_index.json"
_WANTED = [INDEX, "*/*.json", "*/*.safetensors", "*/*.model", "*/*.txt", "*/*.jinja"]
"""Nothing that is pickled, and no code."""
_VARIANTS = ["*.fp16*", "*.bf16*", "*.non_ema*"]
_WAY_OUT = "Give a folder that holds a diffusers pipeline with --set model=FOLDER, or choose another --renderer."


@dataclass(frozen=True)
class Weights:
    """A pipeline's folder, all of whose parts are there."""

    folder: Path
    pipeline: str
    """The class that it names."""
    parameters: dict[str, int]
    """By component."""
    configs: dict[str, dict[str, Any]]


def is_folder(model: str) -> bool:
    """Whether it is meant as one: a name on the hub is `owner/name`."""
    return os.path.isdir(model) or model.startswith((".", "/", "~")) or model.count("/") != 1  # noqa: PTH112


def find_weights(settings: Settings, download: bool) -> Weights:
    """From a folder or the hub's cache, and only then from the network. Raises `InputError`."""
    if is_folder(settings.model):
        return _read(Path(settings.model).expanduser().absolute())
    try:
        return _read(_snapshot(settings, offline=True))
    except InputError:
        if not download:
            raise
    return _read(_snapshot(settings, offline=False))


def _snapshot(settings: Settings, offline: bool) -> Path:
    import huggingface_hub as hub

    name, revision = settings.model, settings.revision
    try:
        if not offline:
            hub.hf_hub_download(name, INDEX, revision=revision)
            log.warning("Downloading the video model %s. This is tens of gigabytes, once.", name)
        patterns = {"allow_patterns": _WANTED, "ignore_patterns": _VARIANTS}
        return Path(hub.snapshot_download(name, revision=revision, local_files_only=offline, **patterns))
    except Exception as error:
        # The client raises its own errors, the system's, and those of whichever HTTP library it has.
        cause = "" if offline else f", and could not be downloaded ({type(error.__cause__ or error).__name__})"
        problem = f'The weights of the video model "{name}" are not on this machine{cause}'
        raise InputError(
            f"{problem}. Fetch them with `hf download {name}` and run this again. Or: {_WAY_OUT}"
        ) from None


def _read(folder: Path) -> Weights:
    if not os.path.isfile(folder / INDEX):  # noqa: PTH113 - it never raises
        raise InputError(f"--set: model: no weights at {folder}, for there is no {INDEX}. {_WAY_OUT}")
    index = _json(folder / INDEX)
    parts = [
        name for name, entry in index.items() if isinstance(entry, list) and entry[:1] != [None] and name[0] != "_"
    ]
    for name in parts:
        if not any((folder / name).glob("*.json")):
            raise _incomplete(folder / name, "missing")
    # Tokenizers and schedulers have no weights, and call their settings otherwise.
    models = [name for name in parts if not any(word in name for word in ("tokenizer", "scheduler", "processor"))]
    models = [name for name in models if name != "feature_extractor"]
    configs = {name: _json(folder / name / "config.json") for name in models}
    parameters = {name: sum(map(_parameters, _shards(folder / name))) for name in models}
    return Weights(folder, str(index.get("_class_name")), parameters, configs)


def _shards(part: Path) -> list[Path]:
    if indices := sorted(part.glob("*.safetensors.index.json")):
        return [part / name for name in sorted(set(_json(indices[0]).get("weight_map", {}).values()))]
    if not (files := [path for path in part.glob("*.safetensors") if len(path.suffixes) == 1]):
        raise _incomplete(part, "no .safetensors file")
    return files


def _parameters(path: Path) -> int:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            return sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    except (OSError, SafetensorError):
        raise _incomplete(path, "cut short or damaged" if path.exists() else "missing") from None


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        raise _incomplete(path, "not a JSON object" if path.exists() else "missing") from None


def _incomplete(path: Path, problem: str) -> InputError:
    return InputError(f"{path}: {problem}. The video model's weights are not whole: fetch them again.")
