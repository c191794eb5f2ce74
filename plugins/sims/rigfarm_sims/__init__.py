"""Built-in sims."""
