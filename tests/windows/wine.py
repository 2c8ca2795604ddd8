"""Runs programs for Windows, and the Linux program that their results are compared with."""

import os
import subprocess
from pathlib import Path

from support import BUILD

WINDOWS = BUILD / "windows"


def windows_name(path):
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


def wine(*command, status=0, overrides="", **variables):
    """Returns what the program prints on both streams."""
    variables["WINEDLLOVERRIDES"] = f"{os.environ['WINEDLLOVERRIDES']};{overrides}"
    done = subprocess.run(
        ["wine", *map(str, command)],
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    said = done.stdout.decode(errors="replace")
    assert done.returncode == status, said
    return said


def on_linux(*arguments):
    command = [BUILD / "rasterproc", "--quiet", *map(str, arguments)]
    return subprocess.check_output(command).decode()
