"""A small recording of `piper-dual` for each source."""

import numpy as np
from PIL import Image


def folder(place):
    for number in range(3):
        Image.new("RGB", (48, 32), (40 * number, 0, 200)).save(place / f"image{number}.png")
        Image.fromarray(np.tile(np.arange(48) < number + 5, (32, 1))).save(place / f"mask{number}.png")
    np.savetxt(place / "joints.csv", np.outer([1, 1.5, 2], [0.1, 0.5, -0.5, 0, 0.25, 0]), delimiter=",")
    (place / "recording.yaml").write_text(
        "version: 1\narms: {left: {joints: {path: joints.csv}}}\n"
        'cameras: {front: {images: "image*.png", masks: "mask*.png"}}\n'
    )
    return place


SAMPLES = {"folder": folder}
