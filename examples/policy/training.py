"""Behaviour cloning."""

import time
from pathlib import Path

import torch
from network import HORIZON, Policy

from demonstrations import read

BATCH, RATE = 64, 2e-3
STATE_NOISE = 0.5
"""In deviations of each channel. Exact joints would tell the rest of a motion, and the images would go unused."""
MOST_WEIGHT = 2
LEAST_SCALE = 0.005
"""In a channel's own units, so that one that never moves is not blown up."""


def train(dataset: Path, out: Path, steps: int, seed: int = 0) -> None:
    """Learn from a LeRobot dataset, and save the policy."""
    started = time.monotonic(), time.process_time()
    torch.manual_seed(seed)
    shown = read(dataset, HORIZON)
    images, states = torch.from_numpy(shown.images), torch.from_numpy(shown.states)
    policy = Policy(shown.cameras, states.shape[1])
    policy.state_mean, policy.state_scale = states.mean(dim=0), states.std(dim=0).clamp(min=LEAST_SCALE)
    # A gripper stops at whatever it holds, so its reading is no origin for its target.
    policy.relative = torch.tensor(["gripper" not in name for name in shown.channels])
    moves = torch.from_numpy(shown.chunks) - policy.origin(states)[:, None]
    policy.move_scale = ((moves.std(dim=0) + moves.std(dim=(0, 1))) / 2).clamp(min=LEAST_SCALE)
    moves /= policy.move_scale
    optimizer = torch.optim.AdamW(policy.parameters(), RATE, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    # Up for a twentieth of the steps, and then down to nothing.
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda k: min(20 * (k + 1) / steps, 1 - k / steps))
    # Without the processor's own support, bfloat16 is slower than float32.
    bfloat16, losses = torch.cpu._is_avx512_bf16_supported(), []
    misses = torch.ones(len(states))
    for step in range(1, steps + 1):
        # Most frames are easy. The few in which something is decided are drawn more often.
        batch = torch.multinomial(misses.clamp(max=MOST_WEIGHT * misses.mean()), BATCH, replacement=True)
        noisy = states[batch] + STATE_NOISE * policy.state_scale * torch.randn(BATCH, policy.channels)
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            predicted = policy(images.index_select(0, batch), noisy, shift=torch.randint(-1, 2, (2,)).tolist())
        errors = (predicted - moves[batch]).abs().mean(dim=(1, 2))
        loss, misses[batch] = errors.mean(), errors.detach()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % 500 == 0:
            print(f"{out.stem}: step {step} of {steps}, loss {sum(losses[-500:]) / 500:.4f}", flush=True)
    wall, cpu = time.monotonic() - started[0], time.process_time() - started[1]
    policy.save(out, {"episodes": shown.episodes, "steps": steps, "wall_seconds": wall, "cpu_seconds": cpu})
