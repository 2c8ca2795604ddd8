"""Makes the zip and the wheel for Windows, of what `./dev windows` has built.

Each library gets a name of its own, so that it meets no other copy in a process or on the PATH.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import nanobind

import licences

WINDOWS = Path("build/windows").resolve()
BUILT, COMPILER, CONDA = WINDOWS / "rasterproc/bin", WINDOWS / "compiler", WINDOWS / "conda"
LIBRARIES = {
    library.name.lower(): library
    for folder in (
        COMPILER / "x86_64-w64-mingw32",
        CONDA / "Library/bin",
        WINDOWS / "prefix/bin",
    )
    for library in folder.rglob("*.dll")
    if not re.match("api-ms-|ucrtbase", library.name)  # which Windows has
}
MICROSOFTS = ("vcruntime", "msvcp")  # whose licence allows no change

FROM_DEBIAN = {
    "curl": "curl",
    "fmtlib": "MIT",
    "gdal": "MIT",
    "geos": "LGPL-2.1-only",
    "khronos-opencl-clhpp": "Apache-2.0",
    "libisal": "BSD-3-Clause",
    "nlohmann-json3": "MIT",
    "onetbb": "Apache-2.0",
    "proj": "MIT",
}
SOURCES = """These libraries come with rasterproc, unchanged but for their names. Their sources are
Debian's packages of those names, at https://sources.debian.org, or else where the recipe at
https://github.com/conda-forge/NAME-feedstock points."""


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def module(name: str, *arguments: object) -> str:
    return output_of(sys.executable, "-m", name, *arguments)


def binutil(name: str, *arguments: object) -> str:
    return output_of(COMPILER / f"bin/x86_64-w64-mingw32-{name}", *arguments)


def own_name(library: str) -> str:
    name = library.lower()
    return name if name.startswith(MICROSOFTS) else name.replace(".dll", "-rasterproc.dll")


def copy_with_libraries(binary: Path, target: Path) -> set[Path]:
    """Puts the libraries that it loads beside the copy, and returns their originals."""
    if target.exists():
        return set()
    shutil.copyfile(binary, target)
    imports = re.findall(r"DLL Name: (\S+)", binutil("objdump", "-p", binary))
    needed = [name for name in imports if name.lower() in LIBRARIES]
    if not binary.is_relative_to(CONDA):
        binutil("strip", target)
    if renamed := [name for name in needed if own_name(name) != name.lower()]:
        changes = [word for name in renamed for word in ("-change", name, own_name(name))]
        module("delvewheel", "replace-needed", *changes, target)
    originals = {LIBRARIES[name.lower()] for name in needed}
    for library in sorted(originals):
        originals |= copy_with_libraries(library, target.with_name(own_name(library.name)))
    return originals


def from_debian(name: str) -> licences.Library:
    (source,) = WINDOWS.glob(f"sources/{name}-*/")
    texts = [*source.glob("LICENSE*"), *source.glob("COPYING*"), source / "debian/copyright"]
    return licences.Library(name, source.name[len(name) + 1 :], FROM_DEBIAN[name], texts)


def fill(folder: Path, notices: Path, more: Iterable[licences.Library] = ()) -> None:
    """Adds the program, the C library, the libraries and data that they need, and the licences."""
    carried: set[Path] = set()
    for name in "rasterproc.exe", "rasterproc.dll":
        carried |= copy_with_libraries(BUILT / name, folder / name)
    for data in "share/gdal", "share/proj":
        shutil.copytree(WINDOWS / "prefix" / data, folder / data)
    libraries = [*map(from_debian, FROM_DEBIAN), *licences.from_conda(CONDA, carried), *more]
    libraries += licences.from_conda(COMPILER, carried, ["mingw-w64-ucrt-x86_64-crt-git"])
    licences.add(sorted(libraries), SOURCES, notices)
    shutil.copytree(COMPILER / "share/licenses/gcc", notices / "gcc")
    for licence in "GPL-3", "Apache-2.0":  # to which others only refer
        shutil.copy(Path("/usr/share/common-licenses", licence), notices)


def make_zip(version: str) -> Path:
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, f"rasterproc-{version}-windows-x64")
        for subfolder in "include/rasterproc", "lib":
            (folder / subfolder).mkdir(parents=True)
        fill(folder, folder / "licenses")
        for header in "rasterproc.h", "export.h":
            shutil.copy(f"engine/include/rasterproc/{header}", folder / "include/rasterproc")
        shutil.copy(WINDOWS / "rasterproc/bin/engine/rasterproc.lib", folder / "lib")
        for name in "README.md", "CHANGELOG.md", "LICENSE":
            shutil.copy(name, folder)
        for name in "data", "docs", "kernels":
            shutil.copytree(name, folder / name)
        return Path(shutil.make_archive(f"dist/{folder.name}", "zip", parent))


def make_wheel(plain: Path) -> Path:
    """`plain` has the metadata and the Python sources."""
    with tempfile.TemporaryDirectory() as parent:
        module("wheel", "unpack", "--dest", parent, plain)
        (root,) = Path(parent).iterdir()
        (info,) = root.glob("*.dist-info")
        texts = list(Path(nanobind.__file__).parents[1].glob("nanobind-*/licenses/*"))
        binder = licences.Library("nanobind", nanobind.__version__, "BSD-3-Clause", texts)
        fill(root / "rasterproc", info / "licenses", [binder])
        copy_with_libraries(BUILT / "_native.pyd", root / "rasterproc/_native.pyd")
        shutil.copy(Path(__file__).with_name("_rasterproc_command.py"), root)
        (info / "entry_points.txt").write_text(
            "[console_scripts]\nrasterproc = _rasterproc_command:main\n"
        )
        (info / "WHEEL").write_text(
            "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: cp312-abi3-win_amd64\n"
        )
        module("wheel", "pack", "--dest-dir", "dist", root)
        return Path(f"dist/{root.name}-cp312-abi3-win_amd64.whl")


def main() -> None:
    Path("dist").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        module(
            "pip",
            "wheel",
            "-q",
            "--no-deps",
            "--config-settings=wheel.cmake=false",
            "-w",
            folder,
            ".",
        )
        (plain,) = Path(folder).iterdir()
        for package in make_zip(plain.name.split("-")[1]), make_wheel(plain):
            print(package, f"has {package.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
