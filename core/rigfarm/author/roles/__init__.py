"""The jobs that an agent is given. Each has a conversation, tools and checks of its own."""
