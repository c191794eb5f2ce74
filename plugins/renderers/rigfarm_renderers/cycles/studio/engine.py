"""How Cycles is set up: on which device, and with how much work for each pixel."""

from pathlib import Path
from typing import Any

import bpy

from .wire import Message

BACKENDS = ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI")


def find_gpu() -> str:
    """Switch on the GPUs of the first backend that has any, and name them. With none, the result is empty."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    offered = {entry[0] for entry in preferences.get_device_types(bpy.context)}
    for backend in BACKENDS:
        devices = preferences.get_devices_for_type(backend) if backend in offered else []
        names = [device.name for device in devices if device.type == backend]
        if names:
            preferences.compute_device_type = backend
            for device in devices:
                device.use = device.type == backend
            return f"{', '.join(names)} ({backend})"
    return ""


def has_denoiser() -> bool:
    """Some Linux distributions build Blender without one."""
    import _cycles  # type: ignore[import-not-found]

    return bool(_cycles.with_openimagedenoise)


def configure(scene: Any, request: Message, picture: Path) -> None:
    """Set up for many pictures of one scene, each written to the same file."""
    scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
    scene.render.use_compositing = scene.render.use_sequencer = False
    set_known(scene.cycles, device="GPU" if request["gpu"] and find_gpu() else "CPU", use_auto_tile=False)
    _sample(scene.cycles, request)
    _denoise(scene.cycles, request)
    set_known(scene.view_layers[0], use_pass_z=True, use_pass_object_index=True)
    scene.render.filepath = str(picture)
    output = scene.render.image_settings
    set_known(output, media_type="MULTI_LAYER_IMAGE", file_format="OPEN_EXR_MULTILAYER", use_exr_interleave=True)
    set_known(output, exr_codec="NONE", color_depth="32")


def _sample(cycles: Any, request: Message) -> None:
    # One seed for every picture leaves the noise still where the scene is still, so nothing flickers.
    set_known(cycles, samples=request["samples"], use_adaptive_sampling=False, seed=0, filter_width=1.4)
    bounces = request["bounces"]
    set_known(cycles, max_bounces=bounces, diffuse_bounces=bounces, glossy_bounces=bounces, transparent_max_bounces=16)
    set_known(
        cycles, caustics_reflective=False, caustics_refractive=False, sample_clamp_indirect=3, use_light_tree=False
    )


def _denoise(cycles: Any, request: Message) -> None:
    cycles.use_denoising = request["denoise"] != "none"
    if cycles.use_denoising:
        best = request["denoise"] == "best"
        set_known(cycles, denoiser="OPENIMAGEDENOISE", denoising_input_passes="RGB_ALBEDO_NORMAL")
        set_known(cycles, denoising_prefilter="ACCURATE" if best else "FAST", denoising_use_gpu=request["gpu"])
        set_known(cycles, denoising_quality="HIGH" if best else "BALANCED")


def set_known(owner: Any, **values: Any) -> None:
    """Set those of the properties that this version of Blender has."""
    for name, value in values.items():
        if hasattr(owner, name):
            setattr(owner, name, value)
