"""A function for each built-in kernel, made from its header. apps/stubs.py writes their stubs."""

from __future__ import annotations

import functools
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from rasterproc._apply import apply
from rasterproc._kernels import Kernel

_TYPES = {"int": "int", "float": "float", "bool": "bool"}
_TYPES |= dict.fromkeys(("distance", "length", "fallback", "area", "height"), "float | str")
_OF_ROWS = ("table", "features")
_FOR_OPTIONS = "Other keywords, such as `cell_size`, `outputs` and `dtype`, are as for `apply`."


class _Text(str):
    """An annotation that is shown without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _parameter_for(parameter: Any) -> inspect.Parameter:
    kind, default = parameter["type"], parameter["default"]
    annotation = f"Literal{parameter['choices']}" if kind == "choice" else _TYPES.get(kind, "Any")
    if kind == "words" or parameter.get("takes_several"):
        annotation = "str | Sequence[str]"
    if annotation == "float | str" and str(default).isdigit():
        default = int(default)
    if default is None and not parameter.get("is_optional"):
        default = inspect.Parameter.empty
    elif default is None and annotation != "Any":
        annotation += " | None"
    return inspect.Parameter(
        parameter["name"],
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=_Text(annotation),
    )


def _signature_of(info: Any) -> inspect.Signature:
    anything, kinds = _Text("Any"), inspect.Parameter
    arrays = [
        kinds(each["name"], kinds.POSITIONAL_OR_KEYWORD, annotation=anything)
        for each in info["inputs"]
    ]
    options = kinds("options", kinds.VAR_KEYWORD, annotation=anything)
    parameters = [*arrays, *map(_parameter_for, info["parameters"]), options]
    result = _Text("Table") if info["result"] in _OF_ROWS else anything
    return inspect.Signature(parameters, return_annotation=result)


def _docstring_of(info: Any) -> str:
    def filled(text: str, indent: str = "") -> str:
        return textwrap.fill(text, 90, initial_indent=indent, subsequent_indent=2 * indent)

    def section(title: str, entries: list[Any]) -> str:
        return "\n".join([title, *(filled(f"{e['name']}: {e['help']}", "    ") for e in entries)])

    summary, _, more = info["about"].partition("\n")
    returns = (
        "Returns a colour picture:" if info["is_picture"] else "Returns the first, or `outputs`:"
    )
    parts = [
        filled(summary),
        filled(more),
        section("Args:", info["inputs"] + info["parameters"]),
        "Returns a Table."
        if info["result"] in _OF_ROWS
        else section(returns if len(info["outputs"]) > 1 else "Returns:", info["outputs"]),
        "With `as_features=True` it returns a Table." * info.get("may_give_features", False),
        _FOR_OPTIONS,
    ]
    return "\n\n".join(filter(None, parts))


@functools.cache
def function_for(name: str) -> Callable[..., Any]:
    kernel = Kernel(name)
    info = kernel.info
    inputs = [each["name"] for each in info["inputs"]]

    def function(*arrays: Any, **keywords: Any) -> Any:
        named = [keywords.pop(each) for each in inputs[len(arrays) :] if each in keywords]
        return apply(kernel, *arrays, *named, **keywords)

    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "rasterproc", _docstring_of(info)
    vars(function)["__signature__"] = _signature_of(info)
    return function
