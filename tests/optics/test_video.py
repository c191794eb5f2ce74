import io

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigfarm.export.video import encode_clip
from rigfarm.model import Camera
from rigfarm.optics import ArrayPicture, to_yuv

CAMERAS = {"cam": Camera(width=66, height=50, K=np.eye(3).tolist(), parent_from_camera=np.eye(4).tolist())}
COLORS = np.random.default_rng(0).integers(0, 256, (25, 3), np.uint8)


def frames(colors=COLORS):
    return ({"cam": ArrayPicture(np.tile(color, (50, 66, 1)))} for color in colors)


@given(st.integers(0, 1000), st.integers(1, 20), st.integers(1, 20))
def test_yuv_is_opencvs(seed, rows, columns):
    pixels = np.random.default_rng(seed).integers(0, 256, (rows, columns, 3), np.uint8).repeat(2, 0).repeat(2, 1)
    assert np.abs(to_yuv(pixels).astype(int) - cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)).max() <= 1


def test_every_frame_decodes_to_its_colour_at_its_time():
    video = encode_clip(frames(), CAMERAS, 30)["cam"]
    with av.open(io.BytesIO(video.content)) as container:
        decoded = list(container.decode(video=0))
    assert video.frames == len(decoded) == len(COLORS)
    assert [frame.pts * frame.time_base * 30 for frame in decoded] == list(range(len(COLORS)))
    seen = np.array([frame.to_ndarray(format="rgb24").mean(axis=(0, 1)) for frame in decoded])
    assert np.abs(seen - COLORS).max() < 6
    assert all(frame.key_frame for frame in decoded[::10])


def test_the_histogram_counts_the_sampled_pixels():
    expected = [np.bincount(channel, minlength=256) * 13 * 17 for channel in COLORS.T]
    assert (encode_clip(frames(), CAMERAS, 30)["cam"].histogram == expected).all()


def test_the_same_pictures_give_the_same_bytes():
    assert encode_clip(frames(), CAMERAS, 30)["cam"].content == encode_clip(frames(), CAMERAS, 30)["cam"].content


def test_a_clip_needs_a_frame():
    with pytest.raises(ValueError, match="at least one frame"):
        encode_clip([], CAMERAS, 30)
