"""How skills are planned. Each module registers its requests with `ways` or `duet_ways`."""
