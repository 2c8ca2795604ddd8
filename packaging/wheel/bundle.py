"""Makes a wheel self-contained, with the libraries, data and licences of the conda environment.

auditwheel would leave out libstdc++, and conda-forge's libraries need a newer one than most
systems have. Each library gets a name of its own, so that it meets no other package's copy.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from elftools.elf.elffile import ELFFile

import licences

PREFIX = Path(os.environ["CONDA_PREFIX"]).resolve()
# GDAL's 16-bit floats need the libgcc of GCC 12, which this is the first platform to promise.
PLATFORM = "manylinux_2_35_x86_64"
NEWEST_ON_PLATFORM = {"GLIBC": (2, 35), "GCC": (12, 0, 0)}
MOST_BYTES = 70_000_000
COMPILED_IN = ["nlohmann_json", "clhpp"]
SOURCES = """These libraries are in the wheel, unchanged but for their names. Their sources are at
https://github.com/conda-forge/NAME-feedstock, or where that recipe points."""
FROM_THE_SYSTEM = {"libgcc_s.so.1"}  # a process must have only one unwinder


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def libraries_of(binaries: Iterable[Path]) -> dict[str, Path]:
    """The environment's libraries that the binaries load, by the names that they ask for."""
    listing = output_of("env", f"LD_LIBRARY_PATH={PREFIX}/lib", "ldd", *binaries)
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/.+) \(", listing)}
    return {
        name: path
        for name, path in found.items()
        if path.is_relative_to(PREFIX) and name not in FROM_THE_SYSTEM
    }


def own_name(library: str) -> str:
    return library.replace(".so", "-rasterproc.so", 1)


def copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    target.chmod(0o755)
    return target


def share_no_symbols(binary: Path) -> None:
    """A "unique" symbol is one for the whole process, by which two copies of libstdc++ crash."""
    unique, ordinary, info_offset = 10, 1, 4
    with binary.open("r+b") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        entries = bytearray(table.data())
        for at in range(info_offset, len(entries), table["sh_entsize"]):
            if entries[at] >> 4 == unique:
                entries[at] = ordinary << 4 | entries[at] & 15
        file.seek(table["sh_offset"])
        file.write(entries)


def relink(binary: Path, libraries: Iterable[str], folder: Path) -> None:
    output_of(os.environ["STRIP"], "--strip-unneeded", binary)
    share_no_symbols(binary)
    needed = set(output_of("patchelf", "--print-needed", binary).split()) & set(libraries)
    renames = [word for name in needed for word in ("--replace-needed", name, own_name(name))]
    if binary.parent == folder:
        renames += ["--set-soname", binary.name]
    if renames:
        output_of("patchelf", *renames, binary)
    path = f"$ORIGIN/{os.path.relpath(folder, binary.parent)}"
    output_of("patchelf", "--force-rpath", "--set-rpath", path, binary)


def check_platform(binaries: list[Path]) -> None:
    needs = output_of(os.environ["READELF"], "--version-info", *binaries)
    for library, version in set(re.findall(r"Name: (GLIBC|GCC)_([\d.]+)", needs)):
        if tuple(map(int, version.split("."))) > NEWEST_ON_PLATFORM[library]:
            sys.exit(f"the wheel needs {library} {version}, which {PLATFORM} lacks")


def fill(root: Path) -> None:
    bundle, (info,) = root / "rasterproc/bundle", root.glob("*.dist-info")
    (script,) = root.glob("*.data/scripts/rasterproc")
    plugins = sorted(PREFIX.glob("lib/gdalplugins/*.so"))
    ours = [copy(script, bundle / "bin/rasterproc"), *root.glob("rasterproc/*.so")]
    copy(Path(__file__).with_name("launcher.py"), script)
    libraries = libraries_of([*ours, *plugins])
    copies = [copy(path, bundle / "lib" / own_name(name)) for name, path in libraries.items()]
    copies += [copy(path, bundle / "lib/gdalplugins" / path.name) for path in plugins]
    for binary in ours + copies:
        relink(binary, libraries, bundle / "lib")
    check_platform(ours + copies)
    for data in ("share/gdal", "share/proj"):
        shutil.copytree(PREFIX / data, bundle / data)
    carried = licences.from_conda(PREFIX, [*libraries.values(), *plugins], COMPILED_IN)
    licences.add(carried, SOURCES, info / "licenses")
    metadata = (info / "METADATA").read_text()
    needs = "Requires-Dist: nanobind-backend>=1\nRequires-Dist:"
    (info / "METADATA").write_text(metadata.replace("Requires-Dist:", needs, 1))


def main(wheel: Path, destination: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tool = [sys.executable, "-m", "wheel"]
        output_of(*tool, "unpack", "--dest", folder, wheel)
        (root,) = Path(folder).iterdir()
        fill(root)
        output_of(*tool, "pack", "--dest-dir", folder, root)
        name = output_of(
            *tool, "tags", f"--platform-tag={PLATFORM}", Path(folder, wheel.name)
        ).strip()
        if (size := Path(folder, name).stat().st_size) > MOST_BYTES:
            sys.exit(f"the wheel has {size} bytes, and may have {MOST_BYTES}")
        destination.mkdir(exist_ok=True)
        print(shutil.move(Path(folder, name), destination / name), f"has {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
