"""Short trials that show whether a rig and a simulator can do what a task asks of them."""
