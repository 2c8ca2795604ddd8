"""The examples in the manual are compiled and run. They check their own results."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from support import ROOT, shell

CPP_PRELUDE = """#include <gdal.h>
#include <atomic>
#include <cassert>
#include <cmath>
#include <iostream>
"""


@pytest.fixture(autouse=True)
def dem(in_an_empty_folder):
    shutil.copy(ROOT / "data/jacksboro.tif", "dem.tif")


def examples_in(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    return "\n".join(blocks)


def compile_and_run(prefix, compiler, source, *packages):
    folder = next(prefix.rglob("pkgconfig"))
    flags = shell("pkg-config", "--cflags", "--libs", *packages, PKG_CONFIG_PATH=folder)
    flags = re.sub(r"-L(\S+)", r"-L\1 -Wl,-rpath,\1", flags)
    shell(*compiler, "-Wall", "-Wextra", "-Werror", source, "-o", "example", *shlex.split(flags))
    return shell("./example")


def test_cpp(prefix):
    includes, _, body = examples_in("docs/library.md", "cpp").partition("\n\n")
    Path("example.cpp").write_text(f"{CPP_PRELUDE}{includes}\nint main() {{\n{body}}}\n")
    assert "radius" in compile_and_run(
        prefix, ["c++", "-std=c++20"], "example.cpp", "rasterproc", "gdal"
    )


def test_c(prefix):
    Path("example.c").write_text(examples_in("docs/library.md", "c"))
    compile_and_run(prefix, ["cc", "-std=c99", "-pedantic"], "example.c", "rasterproc")
    assert Path("slope.tif").exists()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/clusters.md"])
def test_python(page):
    # As if typed in, since a script that starts workers needs a guard round its main part.
    shell(sys.executable, "-W", "error::UserWarning:__main__", "-c", examples_in(page, "python"))
    assert len(list(Path().iterdir())) > 1
