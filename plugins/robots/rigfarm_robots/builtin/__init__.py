"""Robots that need no download: each is one YAML file in `data/`."""
