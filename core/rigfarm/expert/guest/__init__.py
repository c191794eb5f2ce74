"""The inside of the sandbox. It lies here, so that starting one imports no planner, simulator or judge."""
