"""`python -m autopilot`, for use in a checkout."""

import sys

from autopilot.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
