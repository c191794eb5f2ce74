"""All the checks, on all of an episode's videos."""

from collections.abc import Iterable, Mapping

from rigfarm.model import Array, Camera, Failure, Rollout
from rigfarm.verify.pixels import colors, continuity, shade, strangers, tabletop, timing
from rigfarm.verify.pixels.cast import Cast
from rigfarm.verify.pixels.findings import Finding, Inspection
from rigfarm.verify.pixels.outlines import Outlines
from rigfarm.verify.pixels.photographs import additions
from rigfarm.verify.pixels.pops import pops
from rigfarm.verify.pixels.riders import riders
from rigfarm.verify.pixels.shots import Shot
from rigfarm.verify.pixels.transport import decode
from rigfarm.verify.pixels.views import draw_views

MOST_FINDINGS = 40
"""For one camera."""


class Inspector:
    """One Rollout's masks, against which any videos of it can be held.

    `photographs` show fixed cameras' views of a real cell without robots and objects. What they show on its
    table is excused, and a video need not show that table at all.
    """

    def __init__(
        self, rollout: Rollout, cameras: Mapping[str, Camera], photographs: Iterable[tuple[str, Array]] = ()
    ) -> None:
        self._rollout, self.cameras = rollout, cameras
        self._cast = Cast(rollout)
        self._views = draw_views(self._cast, cameras)
        self._photographs = [(self._views[name], pixels) for name, pixels in photographs]
        self._bare = tabletop.bare_map(self._cast.plan, self._photographs)

    def inspect(self, videos: Mapping[str, bytes]) -> Inspection:
        """Check MP4 files, by camera."""
        rollout = self._rollout
        return self.inspect_frames(
            (name, decode(name, content, self.cameras[name], rollout.steps, rollout.model.rig.rate))
            # A fixed camera tells best where the lamps are.
            for name, content in sorted(videos.items(), key=lambda video: not self.cameras[video[0]].fixed)
        )

    def inspect_frames(self, clips: Iterable[tuple[str, Array | Finding]]) -> Inspection:
        """The same from what `decode` gives. Only one camera's frames are held at a time."""
        findings, seen, judged = list[Finding](), [], False
        lights = None
        for name, frames in clips:
            if isinstance(frames, Finding):
                findings.append(frames)
                continue
            shot = Shot(self._views[name], frames)
            if lights is None:
                lights = shade.lights_on_table(self._cast, shot.samples, shot.spots)
            if lights is not None:
                shot.light(lights)
            outlines = Outlines(shot)
            findings += self._faults(shot, outlines)[:MOST_FINDINGS]
            seen.append((shot.view, shot.colors))
            judged |= bool(outlines.judged.any())
        if seen:
            findings += colors.disagreements(seen)
        blind = Failure(cause="nothing_seen", detail="No camera sees enough of a robot or an object to check it.")
        return Inspection(findings=tuple(findings), doubt=None if judged else blind)

    def _faults(self, shot: Shot, outlines: Outlines) -> list[Finding]:
        """In the order in which one explains another: a late arm also seems missing here and invented there."""
        misfits = sorted(outlines.findings(), key=lambda finding: finding.first - finding.last)
        breaks = list(continuity.breaks(shot))
        return [
            *continuity.blanks(shot),
            *continuity.freezes(shot),
            *timing.lags(shot),
            *misfits,
            *colors.vanished(shot),
            *breaks,
            *(each for each in pops(shot) if not any(one.first <= each.first < one.last for one in breaks)),
            *riders(shot),
            *tabletop.intruders(shot, self._bare),
            *(each for view, pixels in self._photographs if view is shot.view for each in additions(shot, pixels)),
            *strangers.changes(shot),
            *colors.displays(shot.view, shot.colors),
        ]
