"""Measure the `aria` source: python benchmarks/aria.py [MPS_SAMPLE]

Converts a made-up recording at Aria's own size and compares it with its truth. With the folder `data/gen1/mps_sample`
of projectaria_tools, it also compares the reading of real files with that library's.
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from aria_files import aria
from people import conversion_errors, person
from rigfarm import api


def main() -> None:
    truth = person(frames=31, size=(1280, 960))
    for options in ({"video": "mp4"}, {"video": "vrs", "calibration": "factory", "every": 3}):
        with tempfile.TemporaryDirectory() as folder:
            recording, start = aria(Path(folder), truth, side=1408, **options), time.process_time()
            result = api.convert(recording, out=Path(folder, "out"))
            seconds = time.process_time() - start
            metres, pixels = conversion_errors(truth, result.hdf5)
        print(f"{options}: {metres * 1e3:.4f} mm, {pixels:.2f} px, {seconds:.1f} CPU s for {result.frames} frames")
    for sample in map(Path, sys.argv[1:]):
        import aria_reference as reference

        for compare in (reference.poses, reference.mounts, reference.landmarks, reference.projections):
            print(f"{compare.__name__}: {max(compare(sample)):.1e}")
        print(f"rectified: {reference.rectified(sample):.2f} grey levels")


if __name__ == "__main__":
    main()
