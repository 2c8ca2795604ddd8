"""The engine's errors and warnings, in Python's terms."""

import inspect
import os
import re
import warnings
from collections.abc import Iterable


class Error(Exception):
    """Any failure. The message names the cause and, where there is one, the way out."""


class UsageError(Error, ValueError):
    """The request itself is wrong: an unknown name, a value out of range."""


class KernelError(Error):
    """A mistake in a kernel's header or code."""


class InputError(Error, OSError):
    """An input cannot be opened, read or combined with the others."""


class OutputError(Error, OSError):
    """The output cannot be written."""


class BudgetError(Error):
    """No tile fits the limits."""


class DeviceError(Error):
    """There is no suitable device, or it has failed or run out of memory."""


class RasterWarning(UserWarning):
    """The result is what was asked for, but perhaps not what was meant."""


# In the order of the engine's ErrorKind.
_KINDS = (UsageError, KernelError, InputError, OutputError, BudgetError, DeviceError, DeviceError)

_KEYWORDS = {
    "of": "format",
    "co": "creation_options",
    "oo": "open_options",
    "ot": "dtype",
    **{flag: f"{flag}=True" for flag in ("check", "compress", "overwrite", "resume")},
    **{flag: flag.replace("-", "_") for flag in ("device-memory", "host-memory", "src-nodata")},
    **{flag: flag for flag in ("band", "device", "edge", "entry", "halo", "nodata", "outputs")},
    **{flag: flag for flag in ("precision", "storage", "threads", "tile", "window")},
}


def _with_keywords(message: str) -> str:
    """The engine names options as the command line does."""
    message = message.replace("--param ", "").replace("--calc takes", "the expression takes")
    message = message.replace("; give a file for each, or one file and a --band for each", "")
    if message.startswith("the array"):
        message = message.replace("gdal_translate -a_srs EPSG:4326", "crs=4326")
    return re.sub(
        r"(?<![\w-])--([a-z-]+)",
        lambda flag: f"`{_KEYWORDS[flag[1]]}`" if flag[1] in _KEYWORDS else flag[0],
        message,
    )


def error_for(kind: int, message: bytes) -> Error:
    """The one place where the engine's errors become exceptions."""
    category = _KINDS[kind] if kind < len(_KINDS) else Error
    return category(_with_keywords(message.decode(errors="replace")))


def warn_of(messages: Iterable[str]) -> None:
    """Blames the first line outside this package."""
    for message in messages:
        level, frame = 1, inspect.currentframe()
        while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
            level, frame = level + 1, frame.f_back
        warnings.warn(_with_keywords(message), RasterWarning, stacklevel=level)
