"""Prints python/rasterproc/_built_ins.pyi, the stubs of the built-in kernels' functions."""

import inspect
import textwrap

import rasterproc

HEAD = '''"""The built-in kernels' functions. `./dev gallery` makes this file from their headers."""

from collections.abc import Sequence
from typing import Any, Literal

from rasterproc._tables import Table
'''


def stub_of(name: str) -> str:
    function = getattr(rasterproc, name)
    body = textwrap.indent(f'"""{function.__doc__}\n"""', "    ")
    return f"def {name}{inspect.signature(function)}:\n{body}\n"


if __name__ == "__main__":
    print(HEAD, *map(stub_of, rasterproc.kernels()), sep="\n")
