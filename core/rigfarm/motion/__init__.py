"""Kinematics, planning and control: from an expert's requests to commands, and from commands to motors' setpoints."""

from rigfarm.motion.channels import Channels
from rigfarm.motion.control import Controller, setpoints
from rigfarm.motion.floating import floating
from rigfarm.motion.grasps import Grasp, jaw_grasps
from rigfarm.motion.hands.search import HandSearch
from rigfarm.motion.kinematics import Kinematics, downward_poses, kinematics_of, pose_error
from rigfarm.motion.paths import NoPlan
from rigfarm.motion.planner import Planner, Score
from rigfarm.motion.stage import Stage

__all__ = [
    "Channels",
    "Controller",
    "Grasp",
    "HandSearch",
    "Kinematics",
    "NoPlan",
    "Planner",
    "Score",
    "Stage",
    "downward_poses",
    "floating",
    "jaw_grasps",
    "kinematics_of",
    "pose_error",
    "setpoints",
]
