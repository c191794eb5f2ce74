"""Any task on any rig as an environment, with the dataset's conventions and the farm's judge.

`rigfarm.envs.gymnasium` and `rigfarm.envs.dm_control` each need their extra. Both are thin shells round `Trials`.
"""

from rigfarm.envs.setting import Options
from rigfarm.envs.trials import Trials, Verdict

__all__ = ["Options", "Trials", "Verdict"]
