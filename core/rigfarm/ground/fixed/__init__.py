"""Fixed cameras, and the robots as they show them: from no starting pose to one joint fit."""
