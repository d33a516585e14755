"""The `riata` command, which is also `python -m riata`."""

import signal
import sys

from ._core import run_command


def main() -> int:
    # Python's own handler would wait for the command to return. Without it, Ctrl-C ends the process at once.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["riata", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
