"""Kinematics, planning and control: from an expert's requests to commands, and from commands to motors' setpoints."""

from rigfarm.motion.channels import Channels
from rigfarm.motion.control import Controller, setpoints
from rigfarm.motion.kinematics import Kinematics, kinematics_of
from rigfarm.motion.paths import NoPlan
from rigfarm.motion.planner import Planner, Score

__all__ = ["Channels", "Controller", "Kinematics", "NoPlan", "Planner", "Score", "kinematics_of", "setpoints"]
