"""A bridge from the markers of ``snapback join --markers`` to Lab Streaming Layer.

Run it on the participant's computer, as ``python -m snapback.lsl``: the markers' times are by that clock.
"""

import argparse
import json
import socket
import sys
import time

_LOOPBACK = "127.0.0.1"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m snapback.lsl", description=__doc__)
    parser.add_argument("--port", type=int, default=7370, help="where the game sends its markers")
    parser.add_argument("--name", default="Snapback", help="the stream's name")
    arguments = parser.parse_args()
    try:
        import pylsl
    except ImportError:
        sys.exit("the bridge needs pylsl: run `pip install pylsl`")

    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as inlet:
        try:
            inlet.bind((_LOOPBACK, arguments.port))
        except (OSError, OverflowError) as error:
            sys.exit(f"cannot listen on port {arguments.port} ({error}); choose another with --port")
        source = f"snapback-{socket.gethostname()}-{arguments.port}"
        outlet = pylsl.StreamOutlet(
            pylsl.StreamInfo(arguments.name, "Markers", 1, pylsl.IRREGULAR_RATE, "string", source)
        )
        print(f"join with --markers {_LOOPBACK}:{inlet.getsockname()[1]}", flush=True)
        while True:
            try:
                marker = json.loads(inlet.recv(1024))
                age_s = time.time() - marker["unix_us"] / 1e6
                label = f"page/{marker['page']}" if "page" in marker else str(marker["event"])
            except (ValueError, KeyError, TypeError):
                print("passed over a datagram that is no marker", file=sys.stderr)
                continue
            # It is dated by its frame, and not by its arrival here.
            outlet.push_sample([label], pylsl.local_clock() - age_s)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(0)
