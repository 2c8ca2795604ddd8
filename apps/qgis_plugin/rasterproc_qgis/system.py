"""What differs between Windows and other systems in finding, starting and stopping the program."""

from __future__ import annotations

import contextlib
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

Stop = Callable[["subprocess.Popen[bytes]"], object]

if sys.platform == "win32":
    import ctypes
    import glob
    import uuid
    import winreg

    HOW_TO_INSTALL = (
        r"Unpack rasterproc-VERSION-windows-x64.zip into %LOCALAPPDATA%\Programs, and restart QGIS"
    )
    _ESCAPE = ""  # a backslash is part of a path

    # These lead to QGIS's own GDAL, PROJ and Python.
    _OF_QGIS = {"GDAL_DATA", "GDAL_DRIVER_PATH", "GDAL_FILENAME_IS_UTF8", "GEOTIFF_CSV"}
    _OF_QGIS |= {"PROJ_DATA", "PROJ_LIB", "PYTHONHOME", "PYTHONPATH"}

    def usual_folders() -> list[str]:
        """QGIS starts with a PATH of its own, so the user's is read from the registry."""
        folders = []
        with (
            contextlib.suppress(OSError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, "Environment") as key,
        ):
            folders += os.path.expandvars(winreg.QueryValueEx(key, "Path")[0]).split(os.pathsep)
        for parent in r"%LOCALAPPDATA%\Programs", "%ProgramFiles%":
            unpacked = os.path.join(glob.escape(os.path.expandvars(parent)), "rasterproc*")
            folders += sorted(glob.glob(unpacked), reverse=True)  # the latest version first
        return folders

    def options_for_child(environment: Mapping[str, str]) -> dict[str, Any]:
        kept = {name: text for name, text in environment.items() if name.upper() not in _OF_QGIS}
        return {"env": kept, "creationflags": subprocess.CREATE_NO_WINDOW}

    @contextlib.contextmanager
    def way_to_stop() -> Iterator[tuple[dict[str, str], Stop]]:
        """Yields variables for the child, and what asks it to stop. Ctrl-C would need a console."""
        name, kernel32 = f"rasterproc-{uuid.uuid4()}", ctypes.WinDLL("kernel32")
        event = ctypes.c_void_p(kernel32.CreateEventW(None, True, False, name))
        try:
            yield {"RASTERPROC_STOP_EVENT": name}, lambda child: kernel32.SetEvent(event)
        finally:
            kernel32.CloseHandle(event)

else:
    import signal

    HOW_TO_INSTALL = 'Install its wheel, as in: pipx install "./rasterproc-VERSION.whl[cpu]"'
    _ESCAPE = "\\"

    def usual_folders() -> list[str]:
        return []

    def options_for_child(environment: Mapping[str, str]) -> dict[str, Any]:
        return {"env": environment}

    @contextlib.contextmanager
    def way_to_stop() -> Iterator[tuple[dict[str, str], Stop]]:
        yield {}, lambda child: child.send_signal(signal.SIGINT)


def split_words(text: str) -> list[str]:
    """Splits at blanks, except between quotes."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", _ESCAPE
    return list(words)
