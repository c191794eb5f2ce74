"""Families of skills. Each module has their requests, and the methods of `Arm` that make them."""
