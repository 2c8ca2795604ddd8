"""The licences of the libraries that a package carries."""

import json
import re
import shutil
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple


class Library(NamedTuple):
    name: str
    version: str
    licence: str  # as an SPDX expression
    texts: list[Path]


def from_conda(prefix: Path, files: Iterable[Path], names: Collection[str] = ()) -> list[Library]:
    """The packages of an environment that hold any of those files, or have those names."""
    wanted = {str(file.relative_to(prefix)) for file in files if file.is_relative_to(prefix)}
    packages = [json.loads(path.read_text()) for path in sorted(prefix.glob("conda-meta/*.json"))]
    return [
        Library(
            each["name"],
            each["version"],
            each.get("license", ""),
            list(Path(each["extracted_package_dir"]).glob("info/licenses/*")),
        )
        for each in packages
        if wanted & set(each["files"]) or each["name"] in names
    ]


def is_under_the_gpl(licence: str) -> bool:
    """GCC's runtime has an exception that lets any program carry it."""
    return all(
        re.search(r"(?<!L)GPL(?!.* WITH GCC-exception)", each) for each in licence.split(" OR ")
    )


def add(libraries: Iterable[Library], introduction: str, folder: Path) -> None:
    lines = [introduction, ""]
    for name, version, licence, texts in libraries:
        if is_under_the_gpl(licence):
            sys.exit(f"{name} is under the GPL ({licence}), and must not be in a package")
        lines.append(f"{name} {version}: {licence}")
        for text in texts:
            (folder / name).mkdir(parents=True, exist_ok=True)
            (shutil.copytree if text.is_dir() else shutil.copy)(text, folder / name / text.name)
    (folder / "THIRD-PARTY.txt").write_text("\n".join(lines) + "\n")
