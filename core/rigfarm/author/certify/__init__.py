"""The checks that a written task must pass. None takes an agent's word."""
