"""Finds the program rasterproc, and runs it as a child process. No shell sees its arguments."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import system

MISSING = (
    f"The program rasterproc is not installed, or not on the PATH. {system.HOW_TO_INSTALL}. "
    "If it lies elsewhere, give its path under "
    "Settings > Options > Processing > Providers > rasterproc."
)


class ProgramError(Exception):
    pass


def find(setting: str) -> str | None:
    """A desktop's PATH often lacks the folder in which pip and pipx put programs."""
    folders = [*os.get_exec_path(), os.path.expanduser("~/.local/bin"), *system.usual_folders()]
    return shutil.which(setting or "rasterproc", path=os.pathsep.join(folders))


def listing(program: str, *arguments: str) -> tuple[list[Any], str]:
    """Returns a list that the program prints, and its warnings."""
    try:
        done = subprocess.run(
            [program, *arguments, "--json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=60,
            **system.options_for_child(os.environ),
        )
        return json.loads(done.stdout), done.stderr.strip()
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ProgramError(f"{program} does not run: {error}") from None
    except ValueError:
        raise ProgramError(f"{program} is too old, or does not work: {done.stderr}") from None


def _stop_when(
    is_cancelled: Callable[[], bool], stop: system.Stop, child: subprocess.Popen[bytes]
) -> None:
    while child.poll() is None:
        if is_cancelled():
            stop(child)
            return
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.1)


def run(
    command: Sequence[str],
    environment: Mapping[str, str],
    on_event: Callable[[Any], None],
    is_cancelled: Callable[[], bool],
) -> None:
    """Runs a command that has `--progress json`, and raises its message if it fails."""
    message = ""
    with (
        tempfile.TemporaryFile() as errors,
        system.way_to_stop() as (variables, stop),
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            **system.options_for_child({**environment, **variables}),
        ) as child,
    ):
        threading.Thread(target=_stop_when, args=[is_cancelled, stop, child], daemon=True).start()
        for line in child.stdout or []:
            if not line.startswith(b'{"event"'):
                continue  # a kernel may print
            event = json.loads(line)
            on_event(event)
            if event["event"] == "end":
                message = event.get("message", "")
        if child.wait() != 0:
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip()
            raise ProgramError(
                message or said or f"rasterproc ended with status {child.returncode}"
            )
