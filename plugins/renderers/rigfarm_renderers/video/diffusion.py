"""A pipeline of diffusers as a generator. All that is particular to Wan VACE is here."""

import inspect
import logging
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import PIL.Image

from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import Array, usable_cores
from rigfarm_renderers.video.devices import OFFLOAD, devices, forced_offload, own_device
from rigfarm_renderers.video.memory import GIB, Placement, best_placement, host_memory, placements
from rigfarm_renderers.video.request import Request
from rigfarm_renderers.video.settings import Settings
from rigfarm_renderers.video.weights import Weights, find_weights, is_folder

log = logging.getLogger(__name__)

VACE = "WanVACEPipeline"
PACKAGES = ("torch", "diffusers", "transformers", "accelerate", "ftfy")
MOST_TOKENS = 512
SHIFT_480, SHIFT_720, BETWEEN = 3.0, 5.0, 640_000
"""Wan's scheduler shift for each size that it learnt, and the pixels that part them."""
_CONTROLS = ("controls", "control_video", "video")
"""What pipelines call the video that guides them."""


def require_packages() -> None:
    """Raise `InputError` unless the extra is installed."""
    if missing := [name for name in PACKAGES if find_spec(name) is None]:
        raise InputError(f"The video renderer lacks {', '.join(missing)}. Run: pip install 'rigfarm[video]'")


def prepared(settings: Settings) -> Settings:
    """The settings with the model pinned, once it is known to be here and to fit. Raises `InputError`."""
    require_packages()
    weights = find_weights(settings, download=True)
    if (settings.pipeline or weights.pipeline).startswith("Wan"):
        _check_for_wan(settings)
    if (settings.pipeline or weights.pipeline) != VACE or settings.arguments:
        _check_call(_pipeline_class(settings, weights), settings)
    for device in devices():
        placement_on(device, weights, settings, free=False)
        if device == "cpu" and _large(weights):
            log.warning(
                "The video model has no GPU to run on. Expect hours for each chunk of %d frames.", settings.frames
            )
    if is_folder(settings.model):
        return settings.but(model=str(weights.folder))
    return settings.but(revision=weights.folder.name)


def _check_for_wan(settings: Settings) -> None:
    """Its pipelines round these in silence, which would shift pictures against their labels."""
    if settings.frames % 4 != 1:
        below = max(settings.frames - 1, 4) // 4 * 4 + 1
        raise InputError(f"--set: frames: Wan draws 4k+1 frames, not {settings.frames}. Give {below} or {below + 4}.")
    if settings.grid % 16:
        raise InputError(f"--set: grid: Wan draws multiples of 16 pixels, not of {settings.grid}.")


def _pipeline_class(settings: Settings, weights: Weights) -> Any:
    import diffusers

    name = settings.pipeline or weights.pipeline
    kind = getattr(diffusers, name, None)
    if not (isinstance(kind, type) and issubclass(kind, diffusers.DiffusionPipeline)):
        raise InputError(f'--set: pipeline: diffusers has no pipeline "{name}". For other code, use --set generator.')
    return kind


def _check_call(kind: Any, settings: Settings) -> None:
    keywords = inspect.signature(kind.__call__).parameters
    if not keywords.keys() & _CONTROLS:
        problem = f"{kind.__name__} takes no video to follow ({', '.join(_CONTROLS)})"
        raise InputError(f"--set: model: {problem}. Give a VACE model, or call it yourself with --set generator.")
    if unknown := [name for name in settings.arguments if name not in keywords]:
        raise InputError(f"--set: arguments: {kind.__name__} takes no {', '.join(unknown)}.")
    if "reference_images" not in keywords and settings.recipe != "edges":
        log.warning("%s takes no reference pictures, so the look comes from the prompt alone.", kind.__name__)


def _large(weights: Weights) -> bool:
    return sum(weights.parameters.values()) > GIB // 4


def _dtype(settings: Settings, device: str) -> str:
    return settings.dtype if settings.dtype != "auto" else "float32" if device == "cpu" else "bfloat16"


def placement_on(device: str, weights: Weights, settings: Settings, free: bool) -> Placement:
    """Within a GPU's `free` memory, or else its whole: asking what is free takes some, for as long as we live."""
    import torch

    options, room = placements(weights, settings, _dtype(settings, device)), None
    if device.startswith("cuda"):
        room = torch.cuda.mem_get_info(device)[0] if free else torch.cuda.get_device_properties(device).total_memory
    if forced := forced_offload():
        return next(each for each in options if each.offload == forced and each.tiled == (forced != "none"))
    return best_placement(options, device, room, host_memory())


class Diffusion:
    """It loads its model when it is first called, and keeps it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def __call__(self, request: Request) -> Array:
        pipeline = self._pipeline
        import torch

        try:
            return pipeline(**self._keywords(request))[0][0]
        except torch.OutOfMemoryError:
            way_out = f"Set {OFFLOAD}=model, or {OFFLOAD}=layers, and run the same command again."
            raise RigfarmError(f"The video model ran out of memory on {own_device()}. {way_out}") from None

    @cached_property
    def _pipeline(self) -> Any:
        require_packages()
        settings = self._settings
        # Missing weights are told of before torch, which takes seconds to import.
        weights = find_weights(settings, download=False)
        import torch

        device = own_device()
        placement = placement_on(device, weights, settings, free=True)
        if device == "cpu" and _large(weights):
            # Workers are given one thread each, and this is the only worker.
            torch.set_num_threads(usable_cores())
        pipeline = _loaded(settings, weights, getattr(torch, _dtype(settings, device)))
        if placement.tiled and hasattr(getattr(pipeline, "vae", None), "enable_tiling"):
            pipeline.vae.enable_tiling()
        if placement.offload == "none":
            return pipeline.to(device)
        log.warning("The video model waits in main memory (offload: %s), which is slower.", placement.offload)
        offload = {"model": pipeline.enable_model_cpu_offload, "layers": pipeline.enable_sequential_cpu_offload}
        offload[placement.offload](device=device)
        return pipeline

    def _keywords(self, request: Request) -> dict[str, Any]:
        """Those that the pipeline takes. With no mask, VACE draws every pixel anew and reads the video as control."""
        import torch

        settings, taken = self._settings, inspect.signature(self._pipeline.__call__).parameters
        frames, height, width, _ = request.control.shape
        tokenizer = getattr(self._pipeline, "tokenizer", None)
        if tokenizer and len(tokenizer(request.prompt).input_ids) > MOST_TOKENS:
            log.warning("A prompt has over %d tokens, and its end is lost. Shorten the contract's text.", MOST_TOKENS)
        offered = {
            next(name for name in _CONTROLS if name in taken): [PIL.Image.fromarray(each) for each in request.control],
            "reference_images": [PIL.Image.fromarray(each) for each in request.references] or None,
            "prompt": request.prompt,
            "negative_prompt": request.negative_prompt,
            "height": height,
            "width": width,
            "num_frames": frames,
            "num_frames_per_chunk": frames,
            "num_inference_steps": settings.steps,
            "guidance_scale": settings.guidance,
            "conditioning_scale": settings.control,
            "controls_conditioning_scale": settings.control,
            # Noise that is drawn on the CPU is the same on every device.
            "generator": torch.Generator("cpu").manual_seed(request.seed),
            "output_type": "np",
            "return_dict": False,
        }
        return {name: value for name, value in offered.items() if name in taken} | dict(request.arguments)


def _loaded(settings: Settings, weights: Weights, dtype: Any) -> Any:
    import diffusers
    import torch
    import transformers

    # Their bars would break up the run's own.
    diffusers.utils.logging.disable_progress_bar()
    transformers.utils.logging.disable_progress_bar()
    kind = _pipeline_class(settings, weights)
    try:
        # Wan's autoencoder loses detail in half precision.
        pipeline = kind.from_pretrained(
            weights.folder, dtype={"default": dtype, "vae": torch.float32}, use_safetensors=True, local_files_only=True
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{weights.folder}: cannot be loaded as a {kind.__name__}: {error}") from error
    pipeline.set_progress_bar_config(disable=True)
    usual = (SHIFT_480 if settings.pixels < BETWEEN else SHIFT_720) if kind.__name__.startswith("Wan") else None
    if shift := settings.shift or usual:
        config = pipeline.scheduler.config
        key = "flow_shift" if "flow_shift" in inspect.signature(type(pipeline.scheduler)).parameters else "shift"
        pipeline.scheduler = type(pipeline.scheduler).from_config(config, **{key: shift})
    return pipeline
