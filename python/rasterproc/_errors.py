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


class OutputInUseError(OutputError):
    """Another job is writing the output."""


class BudgetError(Error):
    """No tile fits the limits."""


class DeviceError(Error):
    """There is no suitable device, or it has failed or run out of memory."""


class RasterWarning(UserWarning):
    """The result is what was asked for, but perhaps not what was meant."""


# In the order of the engine's ErrorKind.
_KINDS = (UsageError, KernelError, InputError, OutputError, BudgetError, DeviceError, DeviceError)


def error_for(kind: int, message: bytes, is_output_in_use: bool) -> Error:
    """The one place where the engine's errors become exceptions."""
    category = _KINDS[kind] if kind < len(_KINDS) else Error
    return (OutputInUseError if is_output_in_use else category)(message.decode(errors="replace"))


def warn_of(messages: Iterable[str]) -> None:
    """Issues each message as a warning, attributed to the first line outside this package."""
    for message in messages:
        level, frame = 1, inspect.currentframe()
        while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
            level, frame = level + 1, frame.f_back
        warnings.warn(message, RasterWarning, stacklevel=level)
