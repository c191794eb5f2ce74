"""The machine checks: delivered videos against the masks and motion of their Rollout, under any appearance.

Importing this package loads neither Numba nor OpenCV. `rigfarm.verify.pixels.inspection` does.
"""

from rigfarm.verify.pixels.findings import Finding, Inspection

__all__ = ["Finding", "Inspection"]
