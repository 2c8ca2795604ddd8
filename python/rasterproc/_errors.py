"""The engine's errors and warnings, in Python's terms."""

import inspect
import os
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


def _for_stacks(message: str) -> str:
    """An array of layers reaches the engine as a Source, which Python's users do not know."""
    if message.startswith("the source "):
        return message.replace("the source ", "the array ")
    return message


def _for_arrays(message: str) -> str:
    """Rewords the engine's advice on giving a file a CRS, if the input is an array."""
    message = _for_stacks(message)
    if message.startswith("the array"):
        return message.replace("gdal_translate -a_srs EPSG:4326", "crs=4326")
    return message


def error_for(kind: int, message: bytes) -> Error:
    """The one place where the engine's errors become exceptions."""
    category = _KINDS[kind] if kind < len(_KINDS) else Error
    return category(_for_stacks(message.decode(errors="replace")))


def warn_of(messages: Iterable[str]) -> None:
    """Issues each message as a warning, attributed to the first line outside this package."""
    for message in messages:
        level, frame = 1, inspect.currentframe()
        while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
            level, frame = level + 1, frame.f_back
        warnings.warn(_for_arrays(message), RasterWarning, stacklevel=level)
