"""Workers on a Ray cluster.

The coordinator's `Cluster` speaks to a relay process, which alone joins Ray. The relay keeps a `Post` for each core
that it is given, and a post hands its requests to the same worker process that a local run would start.
"""
