"""The home of the built-in agents. None is offered yet."""
