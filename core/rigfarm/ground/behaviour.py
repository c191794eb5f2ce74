"""How the real robot follows its commands, from a recording's numbers alone."""

from collections.abc import Sequence

from rigfarm.model import Behaviour, Recording, Rig


def fit_behaviour(recordings: Sequence[Recording], rig: Rig) -> Behaviour:
    """Servo delay, the grippers' opening and squeeze, and tempo, over one or more episodes."""
    return Behaviour(dialect=recordings[0].dialect)
