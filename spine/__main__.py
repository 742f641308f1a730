"""The `spine` program."""

import gc
import os
import sys

from spine.process import signals, streams


def main() -> None:
    gc.set_threshold(20_000)  # start-up and reading a run make many objects and no garbage
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # slow to seek; some report usage
    code = 1
    try:
        signals.install()
        streams.install()
        from spine import cli

        cli.main()
    except KeyboardInterrupt:
        code = signals.INTERRUPTED
    except SystemExit as done:
        code = int(done.code or 0)
    finally:
        signals.leave_soon(code)
        sys.stdout = sys.stderr  # what a bot prints as Python shuts down is no result
    sys.exit(code)


if __name__ == "__main__":
    main()
