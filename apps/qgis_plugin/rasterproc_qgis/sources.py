"""How a layer reaches the program. Any user can read a command line, so no secret goes there."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_URL_SECRETS = [
    (re.compile(r"""\|credential:[^|\s'"]*"""), ""),
    (re.compile(r"""(/vsicurl)(?:\?|/(?=[\w.-]+=))[^\s"]*"""), r"\1?"),
    (re.compile(r"((?:https?|ftp)://)[^/?\s]*@", re.IGNORECASE), r"\1"),
    (re.compile(r"""((?:https?|ftp)://[^?"\n]*)\?[^\s"]*""", re.IGNORECASE), r"\1"),
]


def without_secrets(text: str) -> str:
    for pattern, replacement in _URL_SECRETS:
        text = pattern.sub(replacement, text)
    return text


@dataclasses.dataclass(frozen=True)
class Source:
    name: str  # by which GDAL opens it
    options: Sequence[str]  # each as "KEY=VALUE", as are the credentials
    credentials: Sequence[str]

    @classmethod
    def parse(cls, text: str) -> Source:
        """Takes apart the source of a layer, "NAME|option:KEY=VALUE|credential:KEY=VALUE"."""
        name, *rest = re.split(r"\|(option|credential):", text)
        settings = list(zip(rest[::2], rest[1::2]))  # noqa: B905
        return cls(
            os.path.abspath(name) if os.path.exists(name) else name,
            [setting for kind, setting in settings if kind == "option"],
            [setting for kind, setting in settings if kind == "credential"],
        )

    @property
    def has_secret_name(self) -> bool:
        return without_secrets(self.name) != self.name


def argument_for(sources: Sequence[Source], path: Path) -> str:
    """The argument for one input. If it needs a list, that is written to `path`."""
    if len(sources) == 1 and not sources[0].has_secret_name:
        return sources[0].name
    path.write_bytes(b"".join(os.fsencode(f'"{source.name}"\n') for source in sources))
    return f"@{path}"


def environment_for(sources: Iterable[Source], path: Path) -> dict[str, str]:
    """The program's environment. Credentials are written to `path`, as a configuration of GDAL.

    There each holds only for its own bucket, as in QGIS, and not for another layer or the output.
    """
    by_bucket = {
        bucket[0]: source.credentials
        for source in sources
        if source.credentials
        and (bucket := re.search(r"/vsi(?!zip|gzip|tar)\w+/[^/]+", source.name))
    }
    if not by_bucket:
        return dict(os.environ)
    lines = ["", "[credentials]"]
    for number, (name, credentials) in enumerate(by_bucket.items()):
        lines += [f"[.qgis_layer_{number}]", f"path={name}", *credentials]
    # GDAL reads the file that is named instead of the user's own.
    usual = Path(os.environ.get("GDAL_CONFIG_FILE") or Path.home() / ".gdal" / "gdalrc")
    own = usual.read_bytes() if usual.is_file() else b""
    path.write_bytes(own + "\n".join([*lines, ""]).encode())
    return {**os.environ, "GDAL_CONFIG_FILE": str(path)}
