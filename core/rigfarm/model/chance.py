"""Random numbers that depend only on a run's seed, the attempt's index and what they are for."""

import zlib

import numpy as np


def attempt_seed(seed: int, index: int) -> int:
    """The seed of a run's attempt. It has 53 bits, so that JSON readers keep it whole."""
    return int(np.random.SeedSequence([seed, index]).generate_state(1, np.uint64)[0]) >> 11


def random_stream(seed: int, purpose: str) -> np.random.Generator:
    """An attempt's generator for one purpose, such as `layout` or `look`. Drawing from one never shifts another."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])
