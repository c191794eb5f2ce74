"""What every source must do."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Recording, joints_of
from rigfarm.protocols import HumanSource, Source
from rigfarm.registry import Registry
from rigfarm.testing.expecting import expect
from rigfarm.testing.people import expect_a_person

OVERTRAVEL = 0.25
"""The share of its range by which a real joint's reading may lie beyond its limits."""


class SourceSuite:
    """Set `source`; `sample`, a small recording with two or more frames; and for a robot's, `rig`: a name or a path.

    A person's sample must show a hand.
    """

    source: Source
    sample: Path
    rig: str | Path

    def _read(self, path: Path | None = None) -> Recording:
        if isinstance(self.source, HumanSource):
            return self.source.read(path or self.sample)
        return self.source.read(path or self.sample, Registry().rig(self.rig))

    def test_it_claims_its_own_format_and_no_other(self) -> None:
        expect(isinstance(self.source, Source), "it needs `name`, `reads` and `read`")
        expect(self.source.reads(self.sample), "it does not claim the sample")
        with tempfile.TemporaryDirectory() as folder:
            stranger = Path(folder, "notes.unheard-of")
            stranger.write_bytes(bytes(range(256)))
            for path in (Path(folder), stranger):
                expect(not self.source.reads(path), f"it claims {path.name}, which would hide other sources")

    def test_every_arm_and_camera_has_a_row_for_each_frame(self) -> None:
        recording = self._read()
        parts = [part for arm in recording.arms.values() for part in (arm.joints, arm.gripper)]
        if person := recording.person:
            parts += [person.world_from_camera, *(joint.world_from_joint for joint in person.body.values())]
            for hand in person.hands.values():
                parts += [hand.world_from_joint, hand.confidence, hand.seen, hand.bridged]
        frames = [part for camera in recording.cameras.values() for part in (camera.images, camera.masks)]
        lengths = {len(part) for part in parts if part is not None} | {len(part) for part in frames if part is not None}
        expect(recording.cameras and len(lengths) == 1, f"it needs a camera, and one length, not {sorted(lengths)}")

    def test_readings_are_the_rigs_in_radians_and_metres(self) -> None:
        recording = self._read()
        if isinstance(self.source, HumanSource):
            return expect_a_person(recording)
        rig = Registry().rig(self.rig)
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
        for name, camera in self._read().cameras.items():
            last = len(camera.images) - 1
            first, final = (np.array(frame) for frame in camera.images.read([0, last]))
            expect(first.dtype == np.uint8 and first.shape[2:] == (3,), f"{name}: frames must be H x W x 3 bytes")
            expect(np.array_equal(next(camera.images.read([last])), final), f"{name}: frame {last} differs when alone")
            expect(camera.images.label(0) != camera.images.label(last), f"{name}: two frames have one label")
            if camera.masks is not None:
                mask = next(camera.masks.read([0]))
                expect(mask.dtype == bool and mask.shape == first.shape[:2], f"{name}: masks must be H x W booleans")

    def test_a_damaged_recording_is_refused_with_a_message(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, self.sample.name)
            if self.sample.is_dir():
                shutil.copytree(self.sample, copy, copy_function=shutil.copyfile)
            for path in [each for each in copy.rglob("*") if each.is_file()] or [copy]:
                path.write_bytes(bytes(range(255, 0, -1)))
            try:
                self._read(copy)
            except InputError as error:
                expect(folder in str(error), f"the message must name the file: {error}")
            except Exception as error:
                raise AssertionError(f"a damaged recording must raise InputError, not {error!r}") from error
            else:
                raise AssertionError("it read a recording whose files hold only noise")
