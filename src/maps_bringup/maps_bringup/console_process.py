"""Runs the console as a process of a survey's graph. It ends if its launcher is killed."""

import argparse
import os
import signal
import sys
import threading
import time
from pathlib import Path

from maps_core.runtime.failures import EXPECTED, explain_error
from maps_core.runtime.interrupts import interrupt_deferred


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("runs", type=Path)
    parser.add_argument("--address")
    parser.add_argument("--port", type=int)
    options, _ = parser.parse_known_args()  # a launcher adds ROS's own arguments
    threading.Thread(target=_end_without, args=[os.getppid()], daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it can come twice, from the terminal and from launch
    try:
        with interrupt_deferred() as check:  # an import that is interrupted can fail with any error
            from maps_bringup.console import open_console

            console = open_console(options.runs, options.address, options.port)
        check()
        print(console.text, flush=True)
        console.serve()
    except KeyboardInterrupt:
        pass
    except EXPECTED as error:
        print(f"maps: console: {explain_error(error)}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return 0


def _end_without(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    sys.exit(main())
