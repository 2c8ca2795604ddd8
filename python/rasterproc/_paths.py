"""The names of a job's files: as a caller gives them, and as the engine takes them."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from rasterproc._errors import UsageError
from rasterproc._kernels import absolute

Source: TypeAlias = str | list[str]  # a name for the engine, or the files of a set


def source_of(given: Any) -> Source:
    if isinstance(given, list | tuple):
        if not given:
            raise UsageError("a list of files is empty")
        return [os.fsdecode(each) for each in given]
    if not isinstance(given, str | bytes | os.PathLike):
        raise TypeError(
            f"an input is a path or a list of them, not a {type(given).__name__}; "
            "arrays are for run and apply"
        )
    return os.fsdecode(given)


def anchored(name: str) -> str:
    """Returns a name that means the same in any working folder, unless it is in GDAL's syntax."""
    if not os.path.exists(name.partition("|")[0]):
        if name.startswith("@"):
            return "@" + anchored(name[1:])
        if re.match(r"[<{]|/vsi|\w+:", name):
            return name
    return absolute(name)


@contextlib.contextmanager
def names_for_engine(sources: Sequence[Source]) -> Iterator[list[str]]:
    """Yields a name for each source. A set's files are listed in a temporary file."""
    with contextlib.ExitStack() as files:

        def listed(paths: tuple[str, ...]) -> str:
            # Windows lets nobody else read a temporary file while it is open.
            file = Path(files.enter_context(tempfile.TemporaryDirectory()), "list-of-files")
            file.write_bytes(b"".join(os.fsencode(f'"{anchored(path)}"\n') for path in paths))
            return f"@{file}"

        listed_once = functools.cache(listed)  # several bands may be read of one set
        yield [each if isinstance(each, str) else listed_once(tuple(each)) for each in sources]
