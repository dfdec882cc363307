"""The same as `autopilot train`. Pass --help for the options."""

import sys

from autopilot.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
