import signal
import sys

from . import _native


def main() -> int:
    # The command has its own way to end on a signal.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["touchstone", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
