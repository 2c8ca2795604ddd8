"""Kernels, and the steps that give them arguments."""

from __future__ import annotations

import copy
import functools
import json
import os
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from rasterproc import _native
from rasterproc._errors import UsageError
from rasterproc._features import FeatureNames, Features, is_features

PathName: TypeAlias = "str | os.PathLike[str]"


def options_of(scope: str) -> dict[str, str]:
    """The keywords that apply to an "input", "step", "output" or "job", and the engine's names."""
    return {keyword: name for keyword, name, its, _ in _native.options() if its == scope}


_OF_STEP = options_of("step")


def absolute(path: PathName) -> str:
    """Makes a path absolute but, unlike abspath, keeps "..", which may follow a symbolic link."""
    return str(Path(path).absolute())


class Kernel:
    """A parsed kernel. Loading one needs no device."""

    def __init__(self, name: PathName, entry: str = "") -> None:
        """Loads a built-in kernel by its name, or a .cl file by its path.

        `entry` chooses among the kernel functions of a plain-form file that has several.
        """
        path = Path(name)
        is_file = (
            not isinstance(name, str) or name.endswith(".cl") or os.path.dirname(name) != ""
        ) and path.is_file()
        if not is_file:
            self._set("built_in", os.fsencode(name), entry)
            return
        # The file's text can go to another machine, but files that it includes or uses cannot.
        text = path.read_bytes()
        included = re.findall(rb'#\s*include\s*"([^"\n]+)"', text)
        included += re.findall(rb'//!\s*use\b[^"\n]*"([^"\n]+)"', text)
        if any((path.parent / os.fsdecode(each)).exists() for each in included):
            self._set("file", os.fsencode(absolute(path)), entry)
        else:
            self._set("source", text, os.fsencode(name), entry)

    @classmethod
    def from_source(cls, source: str, name: str = "kernel", entry: str = "") -> Kernel:
        """Makes a kernel from OpenCL source. `name` stands for the file's name in messages."""
        return cls._made("source", source.encode(), name.encode(), entry)

    @classmethod
    def from_expression(cls, expression: str) -> Kernel:
        """Arithmetic on the inputs A, B and so on, or on names: "(nir - red) / (nir + red)"."""
        return cls._made("expression", expression)

    @property
    def info(self) -> dict[str, Any]:
        """The kernel's name, inputs, outputs and parameters, as from `--list-kernels --json`."""
        info: dict[str, Any] = json.loads(self._native.json())
        return info

    def __repr__(self) -> str:
        return f"<Kernel {self.info['name']}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel._made, self._recipe

    @classmethod
    def _made(cls, *recipe: Any) -> Kernel:
        kernel = cls.__new__(cls)
        kernel._set(*recipe)
        return kernel

    def _set(self, *recipe: Any) -> None:
        self._recipe = recipe
        parse = _parse.__wrapped__ if recipe[0] == "file" else _parse  # a file may change
        self._native, info = parse(*recipe)
        self._parameter_types = {each["name"]: each["type"] for each in info["parameters"]}
        self._takes_stack = any(each["is_stack"] for each in info["inputs"])
        self._gives_rows = info["result"] in ("table", "features")
        self._may_give_features = info.get("may_give_features", False)


@functools.lru_cache(maxsize=64)
def _parse(way: str, *arguments: Any) -> tuple[_native.Kernel, dict[str, Any]]:
    kernel = getattr(_native.Kernel, f"from_{way}")(*arguments)
    return kernel, json.loads(kernel.json())


def kernels() -> dict[str, Kernel]:
    """The built-in kernels, by name."""
    return {name: Kernel(name) for name in _native.built_in_names()}


def text_of(value: Any, separator: str = ",") -> str:
    """A value as on the command line."""
    if getattr(value, "shape", None) == ():
        value = np.asarray(value).item()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple | np.ndarray):
        return separator.join(map(text_of, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _matrix_text(value: Any) -> str:
    try:
        rows = np.atleast_2d(np.asarray(value, float))
    except (TypeError, ValueError) as error:
        raise UsageError(f"a matrix is made of equal rows of numbers: {error}") from None
    if rows.ndim > 2:
        raise UsageError(f"a matrix has two dimensions, not {rows.ndim}")
    return "; ".join(text_of(row, " ") for row in rows)


def _rows_text(rows: Any) -> str:
    """Rows of a class table or a ramp. A cell that is a sequence, as a colour may be, is spread."""
    lines = []
    for row in rows.to_numpy() if hasattr(rows, "to_numpy") else rows:
        if not isinstance(row, list | tuple | np.ndarray):
            raise UsageError(f"a table is made of rows, and {row!r} is not one")
        lines.append(text_of([text_of(cell, "\t") for cell in row], "\t").replace(";", ","))
    return "; ".join(lines) + "\n"


def _ramp_text(stops: Any) -> str:
    if isinstance(stops, Mapping):
        return _rows_text(stops.items())
    if len(stops) > 1 and all(isinstance(each, str) for each in stops):
        return _rows_text((f"{100 * i / (len(stops) - 1)}%", each) for i, each in enumerate(stops))
    return _rows_text(stops)


def _classes_text(rows: Any) -> str:
    """A mapping is from old values to new. A DataFrame's named columns are the table's header."""
    if isinstance(rows, Mapping):
        return _rows_text(rows.items())
    names = list(getattr(rows, "columns", ()))
    if names and all(isinstance(name, str) and not name.isdigit() for name in names):
        return _rows_text([names, *rows.to_numpy()])
    return _rows_text(rows)


_TABLE_TEXTS = {"matrix": _matrix_text, "ramp": _ramp_text, "classes": _classes_text}


_OF_PLACES = ("features", "raster", "zones")  # the types that name a file, an input or a step


def _parameter_text(value: Any, kind: str) -> str:
    if kind in _OF_PLACES:
        path, bar, rest = os.fsdecode(value).partition("|")
        is_file = (os.path.isfile(path) and "." in path) or isinstance(value, os.PathLike)
        return (absolute(path) if is_file else path) + bar + rest
    if kind == "weather":
        return absolute(value)
    if kind not in _TABLE_TEXTS:
        return text_of(value).removesuffix(".0" if kind == "int" else "")
    if isinstance(value, str | os.PathLike):
        return absolute(value) if os.path.isfile(value) else os.fspath(value)
    if kind != "matrix" and not isinstance(value, Collection):
        raise UsageError(f"a table is a path, a text or a sequence of rows, not {value!r}")
    return _TABLE_TEXTS[kind](value)


def is_raster(value: Any) -> bool:
    return (
        getattr(value, "ndim", 0) >= 2 and not hasattr(value, "columns") and not is_features(value)
    )


class Step:
    """A kernel with its arguments. A list of steps is a chain, which stays on the device."""

    def __init__(
        self,
        kernel: Kernel | PathName,
        parameters: Mapping[str, Any] | None = None,
        /,
        **keywords: Any,
    ) -> None:
        """A keyword is a kernel's parameter, or else an option of the step.

        The options are `outputs`, `edge`, `halo`, `channels` and `repeat`; `name`, which names
        the result and makes the next step start from the inputs; and `inputs`, the names of what
        it takes.
        """
        self._kernel = kernel if isinstance(kernel, Kernel) else Kernel(kernel)
        types = self._kernel._parameter_types
        given = {name: value for name, value in keywords.items() if value is not None}
        own = {name: given.pop(name) for name in _OF_STEP if name in given.keys() - types}
        self._lists_outputs = not isinstance(own.get("outputs", ""), str)
        self._options = [(_OF_STEP[name], text_of(value).encode()) for name, value in own.items()]
        self._parameters: dict[str, str] = {}
        self._features: dict[str, Features] = {}
        self._arrays: dict[str, Any] = {}  # by the name that each must have as an input
        for name, value in {**(parameters or {}), **given}.items():
            kind = types.get(name, "")
            if kind not in _OF_PLACES or isinstance(value, str | os.PathLike):
                self._parameters[name] = _parameter_text(value, kind)
            elif kind == "features" or (kind == "zones" and not is_raster(value)):
                self._features[name] = Features._of(value)
            else:
                self._parameters[name] = f"{name}_array"
                self._arrays[f"{name}_array"] = value

    def _key(self) -> Hashable | None:
        """Equal for steps that do the same. None if the step reads a file, which may change."""
        types = self._kernel._parameter_types
        reads_table = any(
            types.get(name) in (*_OF_PLACES, "weather")
            or (types.get(name) in _TABLE_TEXTS and os.path.isfile(text))
            for name, text in self._parameters.items()
        )
        if reads_table or self._features or self._kernel._recipe[0] == "file":
            return None
        return (
            self._kernel._native,
            self._lists_outputs,
            *self._options,
            None,
            *self._parameters.items(),
        )

    def _without_arrays(self) -> Step:
        step = copy.copy(self)
        step._arrays = {}
        return step

    def _for_engine(self, names: FeatureNames) -> tuple[_native.Kernel, _native.Options]:
        named = {name: names.name(features, name) for name, features in self._features.items()}
        settings = [os.fsencode(f"{k}={text}") for k, text in (self._parameters | named).items()]
        return self._kernel._native, [*self._options, *(("param", each) for each in settings)]


Kernels: TypeAlias = "Kernel | PathName | Step | Sequence[Kernel | PathName | Step]"
