"""CoACD as a program, which can be given up on: vertices and faces come in as JSON, and pieces go to a file."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    import coacd
    import numpy as np

    coacd.set_log_level("off")
    mesh = coacd.Mesh(*map(np.array, json.load(sys.stdin)))
    search = {"resolution": 1000, "mcts_nodes": 8, "mcts_iterations": 30, "mcts_max_depth": 2}
    parts = coacd.run_coacd(mesh, threshold=0.035, max_convex_hull=96, seed=1, **search)
    Path(sys.argv[1]).write_text(json.dumps(sorted(vertices.tolist() for vertices, _ in parts)))
