"""The loops that ask whether light explains a colour, or whether it takes another thing."""

import numpy as np

from rigfarm.model import Array
from rigfarm.optics.lanes import inline, kernel

NOISE = 9.0
"""The distance in sRGB levels that compression and grain may put between two showings of one colour."""
DIM, SHADOW, HARSH_SHADOW = 0.88, 0.55, 0.42
"""The least share of its sRGB that a surface keeps: in the light, where a shadow may be, and where one is due."""
HIGHLIGHT, CLIPPED = 1.08, 235
LIT, UNKNOWN, SHADED = 1, 2, 3
"""What is known of the light on a pixel, or the least shade that explains its colour. 0 is not judged."""
ODD, STRANGE = 1, 2
"""Marks. An odd colour is a little off in hue, or is a shadow's where none can be. No light makes a strange one."""
MOST_REFERENCES = 9
_LEAST_LIGHT = (1.0, DIM, SHADOW, HARSH_SHADOW)


@inline
def strangeness(color: Array, known: Array, darkest: float, brightest: float, close: bool = False) -> float:
    """How far a colour is from a known one in more or less light. Above 1, light does not explain it.

    `close` is for two showings of one surface. A material and its picture may differ by more.
    """
    red, green, blue = float(color[0]), float(color[1]), float(color[2])
    r, g, b = float(known[0]) + 1, float(known[1]) + 1, float(known[2]) + 1
    square = r * r + g * g + b * b
    ratio, length = (red * r + green * g + blue * b) / square, np.sqrt(square)
    light = min(max(ratio, darkest), brightest)
    # A shadow is lit by other lamps than the rest, so the more the light differs, the more may its colour.
    tint = length * min(light, 1) * (0.05 + 0.25 * abs(1 - light))
    # More light changes the hue of a colour that has a channel at its top.
    clipped = max(red, green, blue, r, g, b) > CLIPPED
    leeway = NOISE**2 + (0.8 * tint) ** 2 if close and not clipped else (NOISE + tint) ** 2
    hue = max(red * red + green * green + blue * blue - ratio * ratio * square, 0) / leeway
    return float(np.sqrt(hue + ((ratio - light) * length / NOISE) ** 2))


@kernel
def compare_pairs(colors: Array, known: Array, darkest: float, brightest: float, out: Array) -> None:
    """The strangeness of each of N x 3 colours beside a known one."""
    for k in range(len(colors)):
        out[k] = strangeness(colors[k], known[k], darkest, brightest)


@kernel
def compare_all(colors: Array, known: Array, darkest: float, brightest: float, out: Array) -> None:
    """The same for each of N colours and each of M known ones."""
    for k in range(len(colors)):
        for m in range(len(known)):
            out[k, m] = strangeness(colors[k], known[m], darkest, brightest)


@inline
def _least_shade(color: Array, palette: Array, sunny: int, tolerance: float, close: bool) -> int:
    for light, count, darkest in ((LIT, len(palette), DIM), (UNKNOWN, sunny, SHADOW), (SHADED, sunny, HARSH_SHADOW)):
        for k in range(count):
            if strangeness(color, palette[k], darkest, HIGHLIGHT, close) <= tolerance:
                return light
    return SHADED + 1


@kernel
def mark_foreign(
    pixels: Array, lights: Array, palette: Array, sunny: int, tolerance: float, memo: Array, marks: Array
) -> None:
    """Mark those of N x 3 colours that are not in a palette, of which only the first few may be shaded.

    `memo` is 64 x 64 x 64 zeros, and room for one colour after them.
    """
    color = memo[-3:]
    for k in range(len(marks)):
        if lights[k]:
            code = np.int32(pixels[k, 0] >> 2) << 12 | np.int32(pixels[k, 1] >> 2) << 6 | np.int32(pixels[k, 2] >> 2)
            if not memo[code]:
                for channel in range(3):
                    color[channel] = pixels[k, channel] & 0xFC | 2
                closely = _least_shade(color, palette, sunny, tolerance, True)
                memo[code] = closely << 4 | _least_shade(color, palette, sunny, tolerance, False)
            if memo[code] >> 4 > lights[k]:
                marks[k] = STRANGE if memo[code] & 15 > max(lights[k], UNKNOWN) else ODD


@kernel
def mark_changed(
    pixels: Array, lights: Array, known: Array, known_lights: Array, tolerance: float, close: bool, marks: Array
) -> None:
    """Mark those of N x 3 colours that are not the known ones, whichever of the two may be in a shadow."""
    for k in range(len(marks)):
        if lights[k] and known_lights[k]:
            square = np.int32(0)
            for channel in range(3):
                square += (np.int32(pixels[k, channel]) - np.int32(known[k, channel])) ** 2
            if square > NOISE * NOISE:
                darkest, brightest = _LEAST_LIGHT[lights[k]], 1 / _LEAST_LIGHT[known_lights[k]]
                if strangeness(pixels[k], known[k], min(darkest, SHADOW), max(brightest, 1 / SHADOW)) > tolerance:
                    marks[k] = STRANGE
                elif strangeness(pixels[k], known[k], darkest, brightest, close and lights[k] != UNKNOWN) > tolerance:
                    marks[k] = ODD


@kernel
def find_usual(pixels: Array, lights: Array, totals: Array, picks: Array, usual: Array, usual_lights: Array) -> None:
    """For each of N pixels, its colour of middling brightness in the `totals` samples that show it, and its light then.

    `picks` is N x (1 + `MOST_REFERENCES`) zeros. A pixel that is seldom seen is seen in a run, so each takes its own.
    """
    for sample in range(len(pixels)):
        for k in range(len(totals)):
            if lights[sample, k] and totals[k]:
                slot = np.int32(np.float32(picks[k, 0] * min(totals[k], MOST_REFERENCES)) / np.float32(totals[k]))
                level = np.int32(pixels[sample, k, 0]) + np.int32(pixels[sample, k, 1]) + np.int32(pixels[sample, k, 2])
                picks[k, 0], picks[k, 1 + slot] = picks[k, 0] + 1, level << 20 | sample
    for k in range(len(totals)):
        count = min(totals[k], MOST_REFERENCES)
        for one in range(1, 1 + count):
            darker = 0
            for other in range(1, 1 + count):
                darker += picks[k, other] < picks[k, one]
            if darker == count // 2:
                sample = picks[k, one] & 0xFFFFF
                usual_lights[k] = lights[sample, k]
                for channel in range(3):
                    usual[k, channel] = pixels[sample, k, channel]
