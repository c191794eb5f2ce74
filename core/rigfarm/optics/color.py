"""Kernels over 8-bit colours."""

import numpy as np

from rigfarm.model import Array
from rigfarm.optics.lanes import kernel


@kernel
def count_values(pixels: Array, counts: Array) -> None:
    """Add H x W x 3 bytes to 3 x 256 counts."""
    for row in range(pixels.shape[0]):
        for column in range(pixels.shape[1]):
            for channel in range(3):
                counts[channel, pixels[row, column, channel]] += 1


@kernel
def fill_yuv(pixels: Array, luma: Array, u: Array, v: Array) -> None:
    """BT.601 in limited range from packed pixels (red lowest). Chroma is the mean of four pixels."""
    i32 = np.int32
    for row in range(pixels.shape[0]):
        source, out = pixels[row], luma[row]
        for x in range(len(source)):
            red, green, blue = i32(source[x] & 255), i32(source[x] >> 8 & 255), i32(source[x] >> 16 & 255)
            out[x] = i32(16829 * red + 33039 * green + 6416 * blue + (33 << 15)) >> 16
        if row % 2:
            above, out_u, out_v = pixels[row - 1], u[row // 2], v[row // 2]
            for x in range(len(out_u)):
                a, b, c, d = above[2 * x], above[2 * x + 1], source[2 * x], source[2 * x + 1]
                outer = i32((a & 0xFF00FF) + (b & 0xFF00FF) + (c & 0xFF00FF) + (d & 0xFF00FF))
                green = i32((a & 0xFF00) + (b & 0xFF00) + (c & 0xFF00) + (d & 0xFF00)) >> 8
                red, blue = outer & 0xFFFF, outer >> 16
                out_u[x] = i32(28784 * blue - 9714 * red - 19070 * green + (257 << 17)) >> 18
                out_v[x] = i32(28784 * red - 24103 * green - 4681 * blue + (257 << 17)) >> 18
