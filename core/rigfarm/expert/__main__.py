"""An expert behind a pipe. The first line in is its source as a JSON string; then each snapshot gets a reply."""

import json
import os
import sys

from rigfarm.expert.messages import Snapshot
from rigfarm.expert.script import Script

if __name__ == "__main__":
    # What the expert prints goes to stderr, and not into the replies.
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as replies:
        os.dup2(2, 1)
        script = Script(json.loads(sys.stdin.buffer.readline()))
        for line in sys.stdin.buffer:
            print(script.reply(Snapshot.model_validate_json(line)).model_dump_json(), file=replies, flush=True)
