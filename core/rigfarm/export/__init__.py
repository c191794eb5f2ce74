"""Writing episodes in the formats that trainers read."""
