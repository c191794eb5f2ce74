"""`python -m rigfarm` is the `rigfarm` command."""

import sys

from rigfarm.cli import main

if __name__ == "__main__":
    sys.exit(main())
