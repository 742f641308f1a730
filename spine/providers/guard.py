"""Run a command until its standard input closes, then stop it and its children.

spine holds the other end of that pipe, so a server ends with spine even after `kill -9`.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

GRACE_SECONDS = 20


def guard(command: list[str]) -> int:
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)

    def signal_all(number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, number)

    def stop_when_orphaned() -> None:
        os.read(0, 1)
        signal_all(signal.SIGTERM)
        threading.Event().wait(GRACE_SECONDS)
        signal_all(signal.SIGKILL)

    threading.Thread(target=stop_when_orphaned, daemon=True).start()
    status = server.wait()
    signal_all(signal.SIGKILL)
    return status


if __name__ == "__main__":
    sys.exit(guard(sys.argv[1:]))
