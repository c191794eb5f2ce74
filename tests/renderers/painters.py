"""Stand-ins for a video model, as a user would write a generator."""

import json
import os
from pathlib import Path

import numpy as np


def faithful(request):
    """It gives back the untextured rollout."""
    return request.carrier


def unsteady(request):
    """Each chunk has an exposure of its own, and grows darker as it goes."""
    gain = (1.0, 0.8, 0.93)[request.chunk % 3] * np.geomspace(1, 0.92, len(request.carrier))
    return request.carrier / 255 * gain[:, None, None, None]


def slipping(request):
    """Its first try at the chunk `bad` is drawn to one side. It notes each call in the file `log`."""
    with Path(request.arguments["log"]).open("a") as log:
        print(json.dumps([request.chunk, request.redraws, request.seed, os.getpid()]), file=log)
    bad = request.chunk == request.arguments["bad"] and not request.redraws
    return np.roll(request.carrier, request.carrier.shape[2] // 12 if bad else 0, axis=2)


def short(request):
    """It loses a frame."""
    return request.carrier[1:]


def overflowing(request):
    """As half precision may."""
    return np.full(request.carrier.shape, np.nan)
