"""Between MP4 files and arrays of frames."""

import io

import av
import numpy as np


def read(content):
    with av.open(io.BytesIO(content)) as video:
        return np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])


def write(frames, rate=30):
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as video:
        stream = video.add_stream("libx264", rate=rate, options={"preset": "ultrafast", "qp": "24"})
        stream.height, stream.width = frames[0].shape[:2]
        for frame in frames:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), format="rgb24")))
        video.mux(stream.encode(None))
    return file.getvalue()
