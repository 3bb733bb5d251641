"""The `problens` command."""

import signal
import sys

from problens import _native


def main() -> int:
    # Python's own handler would only run once the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["problens", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
