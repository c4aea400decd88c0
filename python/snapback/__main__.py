"""The ``snapback`` command."""

import signal
import sys

from snapback import _native


def main() -> None:
    # Python would only note a Ctrl-C, and act on it once the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command(sys.argv[1:]))


if __name__ == "__main__":
    main()
