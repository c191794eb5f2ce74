"""Cameras that ride on an arm: which arm, where on it, and with what lens."""

from rigfarm.ground.wrist.carrier import carrier_of
from rigfarm.ground.wrist.fit import WristFit, fit_wrist_camera
from rigfarm.ground.wrist.motion import Motion, follow_wrist

__all__ = ["Motion", "WristFit", "carrier_of", "fit_wrist_camera", "follow_wrist"]
