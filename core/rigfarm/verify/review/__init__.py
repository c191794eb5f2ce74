"""The independent reviewer: a model or a person compares the delivered video with a plain drawing of its Rollout."""

from rigfarm.verify.review.dialogue import review
from rigfarm.verify.review.verdict import Finding, Review

__all__ = ["Finding", "Review", "review"]
