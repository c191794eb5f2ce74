"""The video renderer's reckoning of memory, beside the tensors that Wan VACE holds at its published sizes.

The models run on tensors that have shapes and no content, so this needs no weights and no GPU. It does not see what
an allocator wastes, nor a kernel's own working space. Run: python benchmarks/video_memory.py
"""

from pathlib import Path

import torch
from diffusers import AutoencoderKLWan, WanVACETransformer3DModel
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from rigfarm_renderers.video.memory import GIB, placements, working
from rigfarm_renderers.video.settings import Settings
from rigfarm_renderers.video.weights import Weights

TEXT_ENCODER = 5_680_000_000
"""The parameters of UMT5-XXL's encoder."""
MODELS = {
    "1.3B": (
        "832x480",
        {"num_attention_heads": 12, "ffn_dim": 8960, "num_layers": 30, "vace_layers": [*range(0, 30, 2)]},
    ),
    "14B": ("1280x720", {}),
}


class Peak(TorchDispatchMode):
    """The most bytes that were alive at once, of the tensors that were made within it."""

    def __init__(self):
        super().__init__()
        self.alive, self.bytes = {}, 0

    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        result = function(*arguments, **(keywords or {}))
        given = {StorageWeakRef(each.untyped_storage()) for each in tree_leaves(arguments) if torch.is_tensor(each)}
        for tensor in filter(torch.is_tensor, tree_leaves(result)):
            if (storage := StorageWeakRef(tensor.untyped_storage())) not in given:
                self.alive[storage] = tensor.untyped_storage().nbytes()
        self.alive = {storage: size for storage, size in self.alive.items() if not storage.expired()}
        self.bytes = max(self.bytes, sum(self.alive.values()))
        return result


def fused_attention(query, *_, **__):
    """On a GPU the matrix of attention is never held."""
    return torch.empty_like(query)


def measure(name, size, config):
    settings, vae = Settings(size=size), AutoencoderKLWan()
    transformer = WanVACETransformer3DModel(**config).bfloat16()
    width, height = (int(side) // 8 for side in size.split("x"))
    latents, control, text = (
        torch.empty(shape, dtype=torch.bfloat16)
        for shape in ((1, 16, 23, height, width), (1, 96, 23, height, width), (1, 512, 4096))
    )
    with Peak() as denoising:
        transformer(latents, torch.zeros(1), text, control_hidden_states=control)
    # From its third latent frame on, the decoder holds no more.
    with Peak() as decoding:
        vae.decode(torch.empty(1, 16, 3, height, width))
    parts = {"transformer": transformer, "vae": vae}
    parameters = {"text_encoder": TEXT_ENCODER} | {part: each.num_parameters() for part, each in parts.items()}
    configs = {"text_encoder": {}} | {part: dict(each.config) for part, each in parts.items()}
    weights = Weights(Path(), "", parameters, configs)
    print(f"{name} at {size}, in GiB")
    for part, peak in (("transformer", denoising), ("vae", decoding)):
        print(
            f"  {part}: holds {peak.bytes / GIB:.1f}, reckoned {working(part, weights, settings, 2, False) / GIB:.1f}"
        )
    for each in placements(weights, settings, "bfloat16"):
        print(f"  offload {each.offload}, tiled {each.tiled}: GPU {each.device / GIB:.0f}, main {each.host / GIB:.0f}")


if __name__ == "__main__":
    torch.nn.functional.scaled_dot_product_attention = fused_attention
    with torch.device("meta"), torch.no_grad():
        for name, (size, config) in MODELS.items():
            measure(name, size, config)
