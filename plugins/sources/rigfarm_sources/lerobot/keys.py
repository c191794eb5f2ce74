"""What a farm must copy of a dataset's `info.json` for LeRobot to merge the two, and what it cannot."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rigfarm.model import Keys, validate
from rigfarm_sources.lerobot.info import COUNTERS, INFO, Info

CODECS = ("h264", "av1", "hevc")
USUAL_AXES = ["height", "width", "channels"]


def keys_of(
    root: Path, info: Info, state: Mapping[str, int], action: Mapping[str, int], cameras: Mapping[str, str], codec: str
) -> Keys:
    """`state` and `action` are the width of each of their features."""
    content: dict[str, Any] = {"robot_type": info.robot_type, "cameras": cameras}
    for field, widths in (("state", state), ("action", action)):
        if widths:
            content[field] = widths if len(widths) > 1 else next(iter(widths))
    kept = [key for key in (*state, *action, *cameras.values(), *COUNTERS) if key in info.features]
    content["declared"] = {key: fields for key in kept if (fields := _unusual(key, info))}
    return validate(Keys, content | {"codec": codec if codec in CODECS else CODECS[0]}, root / INFO)


def obstacles(info: Info, keys: Keys, codecs: Mapping[str, str]) -> Iterator[str]:
    """Why LeRobot's own tool would refuse to merge. `codecs` are those of the videos, by feature."""
    tables = [key for given in (keys.state, keys.action) for key in ([given] if isinstance(given, str) else given)]
    way_out = "LeRobot's merge tool will refuse the two. `rigfarm export --with` joins them"
    if extra := [key for key in info.features if key not in (*tables, *keys.cameras.values(), *COUNTERS)]:
        yield f"A farm will lack the features {', '.join(extra[:12])}, so {way_out}, without those."
    if any(info.features[key].dtype == "image" for key in keys.cameras.values()):
        yield f"The pictures are stored as images and a farm's as videos, so {way_out}."
    for key, codec in codecs.items():
        if (stated := (info.features[key].info or {}).get("video.codec", codec)) != codec:
            yield f"info.json calls the videos {stated!s:.20}, but they are {codec}. Until that is mended {way_out}."
            break


def _unusual(key: str, info: Info) -> dict[str, Any]:
    feature = info.features[key]
    fields = {name: value for name, value in (feature.model_extra or {}).items() if name != "video_info"}
    if feature.is_picture and feature.names != USUAL_AXES:
        fields["names"] = feature.names
    if feature.is_picture and feature.shape[:1] == [3]:
        fields["shape"] = feature.shape
    if not feature.is_picture and (feature.names is not None or key not in COUNTERS):
        fields["names"] = feature.names
    if not feature.is_picture and feature.dtype == "float64":
        fields["dtype"] = feature.dtype
    return fields
