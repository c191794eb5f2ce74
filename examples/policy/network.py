"""The policy: each camera's image becomes keypoints, and those and the joints become a chunk of actions."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

HORIZON, EXECUTED = 40, 15
"""Actions that are predicted at each look, and how many of them are sent before the next."""
MARGIN = 2
"""Pixels that are cut from each side, which leaves room to shift an image in training."""
PATCH, FEATURES, KEYPOINTS, WIDTH = 4, 32, 16, 384


def _convolution(before: int, after: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(before, after, 3, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Policy(nn.Module):
    """One encoder serves all cameras. The channels that `relative` marks are predicted as moves from the state."""

    def __init__(self, cameras: list[str], channels: int) -> None:
        super().__init__()
        self.cameras, self.channels = cameras, channels
        self.encoder = nn.Sequential(
            nn.Conv2d(3 * PATCH**2, 16, 1),
            nn.ReLU(inplace=True),
            _convolution(16, FEATURES, stride=2),
            _convolution(FEATURES, FEATURES, stride=1),
        ).to(memory_format=torch.channels_last)
        self.keypoints = nn.Conv2d(FEATURES, KEYPOINTS, 1)
        self.head = nn.Sequential(
            nn.Linear((2 * KEYPOINTS + FEATURES) * len(cameras) + channels, WIDTH),
            *(layer for _ in range(2) for layer in (nn.LayerNorm(WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH))),
            nn.GELU(),
            nn.Linear(WIDTH, HORIZON * channels),
        )
        self.register_buffer("state_mean", torch.zeros(channels))
        self.register_buffer("state_scale", torch.ones(channels))
        self.register_buffer("relative", torch.ones(channels, dtype=torch.bool))
        self.register_buffer("move_scale", torch.ones(HORIZON, channels))

    def forward(self, images: Tensor, states: Tensor, shift: tuple[int, int] = (0, 0)) -> Tensor:
        """From batch x cameras x height x width x 3 bytes and batch x channels, moves in units of `move_scale`."""
        maps = self.encoder(_patches(images.flatten(0, 1), shift))
        where, what = _soft_argmax(self.keypoints(maps).float()), nn.functional.adaptive_max_pool2d(maps, 1) / 2
        features = [each.reshape(len(states), -1) for each in (where, what)]
        features.append((states - self.state_mean) / self.state_scale)
        return self.head(torch.cat(features, dim=1)).float().unflatten(1, (HORIZON, self.channels))

    def origin(self, states: Tensor) -> Tensor:
        """What moves are counted from."""
        return torch.where(self.relative, states, self.state_mean)

    @torch.no_grad()
    def act(self, observation: dict[str, np.ndarray]) -> np.ndarray:
        """The next `EXECUTED` actions."""
        images = torch.from_numpy(np.stack([observation[key] for key in self.cameras]))
        state = torch.from_numpy(observation["observation.state"])
        return (self.origin(state) + self(images[None], state[None])[0] * self.move_scale)[:EXECUTED].numpy()

    def save(self, path: Path, record: dict) -> None:
        """The file appears whole or not at all. `record` says how it was trained."""
        unfinished = path.with_suffix(".part")
        saved = {"cameras": self.cameras, "channels": self.channels, "weights": self.state_dict(), "record": record}
        torch.save(saved, unfinished)
        unfinished.replace(path)


def load(path: Path) -> tuple[Policy, dict]:
    """A policy that is ready to act, and its record."""
    saved = torch.load(path, weights_only=True)
    policy = Policy(saved["cameras"], saved["channels"])
    policy.load_state_dict(saved["weights"])
    return policy.eval(), saved["record"]


def _patches(images: Tensor, shift: tuple[int, int]) -> Tensor:
    """Squares of pixels as channels. On a CPU that is much faster than a convolution over three colours."""
    rows, columns = ((side - 2 * MARGIN) // PATCH for side in images.shape[1:3])
    cut = images[:, MARGIN + shift[0] :, MARGIN + shift[1] :][:, : rows * PATCH, : columns * PATCH]
    squares = cut.reshape(-1, rows, PATCH, columns, 3 * PATCH).transpose(2, 3).flatten(3)
    kind = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else torch.float32
    return squares.permute(0, 3, 1, 2).to(kind).sub_(128).div_(64)


def _soft_argmax(maps: Tensor) -> Tensor:
    """For each map, where it peaks, from -1 to 1 each way."""
    places = torch.cartesian_prod(*(torch.linspace(-1, 1, side) for side in maps.shape[2:]))
    scores = maps.flatten(2).contiguous()
    with torch.autocast("cpu", enabled=False):
        return 3 * scores.softmax(dim=2) @ places
