"""What a farm cost: its measured time and tokens, at the user's prices."""
