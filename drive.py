"""The same as `autopilot drive`. Pass --help for the options."""

import sys

from autopilot.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["drive", *sys.argv[1:]]))
