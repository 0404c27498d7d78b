"""`python -m maps_nodes MODULE [OPTION...]` runs `main(loop, arguments)` of one module of this package."""

import importlib
import os
import sys

from maps_core.errors import Fault, UserError
from maps_core.files import explain
from maps_core.interrupts import interrupt_deferred


def main() -> int:
    parent = os.getppid()
    name = sys.argv[1]
    # Before the slow imports, so that Ctrl-C at any moment gives no traceback.
    with interrupt_deferred() as check_signals:

        def check() -> None:
            check_signals()
            if os.getppid() != parent:  # whoever started us was killed
                raise KeyboardInterrupt

        from maps_nodes.running import started

        try:
            with started(check) as (loop, arguments):
                return importlib.import_module(f"maps_nodes.{name}").main(loop, arguments[2:]) or 0
        except KeyboardInterrupt:
            return 0
        except (UserError, Fault, OSError) as error:
            words = explain(error) if isinstance(error, OSError) else error
            print(f"maps: {name}: {words}", file=sys.stderr)
            return 2 if isinstance(error, UserError) else 1


if __name__ == "__main__":
    sys.exit(main())
