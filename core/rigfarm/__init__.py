"""Verified robot training data from one recording and a sentence. Start at `rigfarm.api`."""
