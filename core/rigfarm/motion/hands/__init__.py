"""Grasps for hands with fingers."""
