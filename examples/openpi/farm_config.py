"""An openpi data configuration for `rigfarm export --format lerobot-v2.1`. See docs/training.md.

Untried: it is written against openpi's source, and has never been imported or run with openpi.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path

import tyro
from openpi import transforms
from openpi.models.model import BaseModelConfig, ModelType
from openpi.training.config import DataConfig, DataConfigFactory, ModelTransformFactory
from openpi.training.farm_channels import Channels


@dataclass(frozen=True)
class FarmDataConfig(DataConfigFactory):
    """The policy that is served takes the dataset's own keys, and gives actions in its units."""

    channels: tyro.conf.Suppress[Channels] = field(default_factory=Channels)

    def create(self, assets_dirs: Path, model_config: BaseModelConfig) -> DataConfig:
        channels = replace(self.channels, mask_missing=model_config.model_type != ModelType.PI0_FAST)
        return replace(
            self.create_base_config(assets_dirs, model_config),
            data_transforms=transforms.Group(
                inputs=[channels.to_model, transforms.DeltaActions(channels.joints)],
                outputs=[transforms.AbsoluteActions(channels.joints), channels.from_model],
            ),
            model_transforms=ModelTransformFactory()(model_config),
            action_sequence_keys=("action",),
            prompt_from_task=True,
        )
