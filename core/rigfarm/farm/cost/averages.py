"""From a one-time cost and an episode's to the averages, for a farm and for the published figures alike."""

from rigfarm.farm.cost.results import Costs


def averaged(one_time: float | None, per_episode: float | None, episode_seconds: float | None) -> Costs:
    """The one-time cost is spread over 100 episodes, 1,000, and as many as fill an hour."""

    def total(episodes: float | None, shares: int = 1) -> float | None:
        if one_time is None or per_episode is None or episodes is None:
            return None
        return (one_time + episodes * per_episode) / shares

    return Costs(
        one_time=one_time,
        per_episode=per_episode,
        average_at_100=total(100, 100),
        average_at_1000=total(1000, 1000),
        per_hour=total(3600 / episode_seconds if episode_seconds else None),
    )


# The means over five tasks in "PyRUA-DataFarm: LLM Agent as a Cost-Efficient Teleoperator for Real-Ready Robot Data".
_ADAPTATION, _RENDER_CONTRACT, _EPISODE = 20.92, 5.13, 0.80
_AMERICA_EPISODE, _AMERICA_HOUR = 2.86, 290
_CHINA_EPISODE, _CHINA_HOUR = 1.16, 117
_EPISODE_SECONDS = 3600 * _AMERICA_EPISODE / _AMERICA_HOUR
"""It gives no length, but prices teleoperation both by the hour and by an episode of the farm's mean length."""

PUBLISHED = {
    "DataFarm": averaged(_ADAPTATION + _RENDER_CONTRACT, _EPISODE, _EPISODE_SECONDS),
    "Teleoperation, North America": averaged(0.0, _AMERICA_EPISODE, _EPISODE_SECONDS),
    "Teleoperation, China": averaged(0.0, _CHINA_EPISODE, 3600 * _CHINA_EPISODE / _CHINA_HOUR),
}
