"""Ending a process, and saying how one ended."""

import contextlib
import os
import signal
import subprocess
import sys

POLL_SECONDS = 0.1  # on Windows, Ctrl-C does not interrupt a wait
_PATIENCE = 5  # a process that is stuck inside a driver may never die


def end(process: subprocess.Popen[bytes]) -> None:
    """Kill a process that leads its own session, with all that it started."""
    if process.returncode is None:
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(timeout=_PATIENCE)


def describe_exit(status: int | None) -> str:
    if status is None:
        return "could not be ended"
    if status >= 0:
        return f"exited with status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"
