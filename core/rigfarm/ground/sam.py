"""SAM 2, which the vision extra brings."""

import importlib.util
from functools import cached_property
from typing import Any

import cv2

from rigfarm.model import Array

MODEL = "facebook/sam2.1-hiera-tiny"
SIDE = 512
"""Half the side that it was trained on, which takes a sixth of the time."""
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Sam:
    """Loads the model when it is first needed."""

    def __init__(self, wanted: bool) -> None:
        self._wanted, self._failure = wanted, ""

    @property
    def lacking(self) -> str:
        """Why there is no model, with the way out; empty if there is one."""
        if not self._wanted:
            return "it was switched off"
        if not all(importlib.util.find_spec(name) for name in ("torch", "transformers")):
            return "the vision extra is not installed (pip install 'rigfarm[vision]')"
        return "" if self._model else self._failure

    def _embedded(self, image: Array) -> Any:
        """What the model makes of a picture, before any prompt."""
        import torch

        pixels = (cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255 - MEAN) / DEVIATION
        with torch.inference_mode():
            return self._model.get_image_embeddings(torch.tensor(pixels.transpose(2, 0, 1)[None]).float())

    @cached_property
    def _model(self) -> Any:
        from transformers import Sam2Config, Sam2Model, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        for offline in (True, False):
            try:
                config = Sam2Config.from_pretrained(MODEL, local_files_only=offline)
                config.prompt_encoder_config.image_size = SIDE
                config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
                return Sam2Model.from_pretrained(MODEL, config=config, local_files_only=offline, use_safetensors=True)
            except OSError:
                self._failure = f"{MODEL} could not be downloaded"
        return None
