"""A task that repeats what a person did in a video, written with no agent."""

from rigfarm.author.demonstration.writing import write_task

__all__ = ["write_task"]
