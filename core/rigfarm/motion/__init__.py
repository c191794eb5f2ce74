"""Kinematics, planning and control: from an expert's requests to commands, and from commands to motors' setpoints."""

from rigfarm.motion.channels import Channels
from rigfarm.motion.control import Controller, setpoints
from rigfarm.motion.kinematics import Kinematics, downward_poses, kinematics_of
from rigfarm.motion.paths import NoPlan
from rigfarm.motion.planner import Planner, Score
from rigfarm.motion.stage import Stage

__all__ = [
    "Channels",
    "Controller",
    "Kinematics",
    "NoPlan",
    "Planner",
    "Score",
    "Stage",
    "downward_poses",
    "kinematics_of",
    "setpoints",
]
