"""From a `Description` to a `Robot`, by geometry and structure alone. No step knows a robot by its name."""
