"""The same as `autopilot video`. Pass --help for the options."""

import sys

from autopilot.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["video", *sys.argv[1:]]))
