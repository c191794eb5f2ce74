"""What every source must do."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Recording, Rig, joints_of
from rigfarm.protocols import Source
from rigfarm.registry import Registry
from rigfarm.testing.expecting import expect

OVERTRAVEL = 0.25
"""The share of its range by which a real joint's reading may lie beyond its limits."""


class SourceSuite:
    """Set `source`; `sample`, a small recording with two or more frames; and `rig`, the name or path of its rig."""

    source: Source
    sample: Path
    rig: str | Path

    def _read(self) -> tuple[Recording, Rig]:
        rig = Registry().rig(self.rig)
        return self.source.read(self.sample, rig), rig

    def test_it_claims_its_own_format_and_no_other(self) -> None:
        expect(isinstance(self.source, Source), "it needs `name`, `reads` and `read`")
        expect(self.source.reads(self.sample), "it does not claim the sample")
        with tempfile.TemporaryDirectory() as folder:
            stranger = Path(folder, "notes.unheard-of")
            stranger.write_bytes(bytes(range(256)))
            for path in (Path(folder), stranger):
                expect(not self.source.reads(path), f"it claims {path.name}, which would hide other sources")

    def test_every_arm_and_camera_has_a_row_for_each_frame(self) -> None:
        recording, _ = self._read()
        parts = [part for arm in recording.arms.values() for part in (arm.joints, arm.gripper)]
        frames = [part for camera in recording.cameras.values() for part in (camera.images, camera.masks)]
        lengths = {len(part) for part in parts if part is not None} | {len(part) for part in frames if part is not None}
        expect(recording.cameras and len(lengths) == 1, f"it needs a camera, and one length, not {sorted(lengths)}")

    def test_readings_are_the_rigs_in_radians_and_metres(self) -> None:
        recording, rig = self._read()
        arms, joints = {arm.name: arm for arm in rig.arms}, joints_of(rig.links)
        for name in {*recording.arms, *(camera.mount for camera in recording.cameras.values() if camera.mount)}:
            expect(name in arms, f'the rig has no arm "{name}"')
        for name, readings in recording.arms.items():
            lower, upper = np.array([(joints[each].lower, joints[each].upper) for each in arms[name].joints]).T
            expect(readings.joints.shape[1:] == lower.shape, f"{name}: it needs a column for each of the arm's joints")
            shares = (readings.joints - lower) / (upper - lower)
            expect((np.abs(shares - 0.5) < 0.5 + OVERTRAVEL).all(), f"{name}: joints beyond their limits. Degrees?")
            if readings.gripper is not None and (gripper := arms[name].gripper):
                shares = readings.gripper / gripper.max_width
                expect((np.abs(shares - 0.5) < 0.5 + OVERTRAVEL).all(), f"{name}: the gripper is no width in metres")

    def test_frames_are_the_same_however_they_are_asked_for(self) -> None:
        for name, camera in self._read()[0].cameras.items():
            last = len(camera.images) - 1
            first, final = (np.array(frame) for frame in camera.images.read([0, last]))
            expect(first.dtype == np.uint8 and first.shape[2:] == (3,), f"{name}: frames must be H x W x 3 bytes")
            expect(np.array_equal(next(camera.images.read([last])), final), f"{name}: frame {last} differs when alone")
            expect(camera.images.label(0) != camera.images.label(last), f"{name}: two frames have one label")
            if camera.masks is not None:
                mask = next(camera.masks.read([0]))
                expect(mask.dtype == bool and mask.shape == first.shape[:2], f"{name}: masks must be H x W booleans")

    def test_a_damaged_recording_is_refused_with_a_message(self) -> None:
        rig = Registry().rig(self.rig)
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, self.sample.name)
            if self.sample.is_dir():
                shutil.copytree(self.sample, copy, copy_function=shutil.copyfile)
            for path in [each for each in copy.rglob("*") if each.is_file()] or [copy]:
                path.write_bytes(bytes(range(255, 0, -1)))
            try:
                self.source.read(copy, rig)
            except InputError as error:
                expect(folder in str(error), f"the message must name the file: {error}")
            except Exception as error:
                raise AssertionError(f"a damaged recording must raise InputError, not {error!r}") from error
            else:
                raise AssertionError("it read a recording whose files hold only noise")
