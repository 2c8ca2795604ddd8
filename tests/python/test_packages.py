"""Every way to get rasterproc, from outside the source tree."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import BUILD, ROOT, assert_same, read, shell

SAMPLE = ROOT / "data/jacksboro.tif"
EXAMPLES = ROOT / "apps/examples"


def build_project(source, *options):
    shell("cmake", "-S", source, "-B", "built", "-G", "Ninja", *options)
    shell("cmake", "--build", "built", "--parallel", os.cpu_count())


def assert_computes_slope(program):
    shell(program, "--kernel", "slope.cl", SAMPLE, "out.tif")
    shell(BUILD / "rasterproc", "--kernel", "slope", SAMPLE, "wanted.tif")
    assert_same(read("out.tif"), read("wanted.tif"))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the source tree, with its uncommitted changes."""
    copy = tmp_path_factory.mktemp("git") / "rasterproc"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".*", "build*", "dist", "__pycache__")
    )
    git = "git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    shell(*git, "init", "--initial-branch=main")
    shell(*git, "add", ".")
    shell(*git, "commit", "--no-gpg-sign", "--message=The tree")
    return copy


def test_the_installed_program_runs(prefix):
    assert_computes_slope(prefix / "bin/rasterproc")
    assert str(prefix) in shell("ldd", prefix / "bin/rasterproc")


def test_the_library_is_versioned_and_exports_only_the_api(prefix):
    library = next(prefix.rglob("librasterproc.so"))
    assert re.search(r"SONAME +librasterproc\.so\.\d+\n", shell("objdump", "-p", library))
    headers = "".join(path.read_text() for path in prefix.glob("include/rasterproc/*"))
    declared = set(re.findall(r"RASTERPROC_API (\w+) [{:]", headers))
    declared |= set(re.findall(r"^(?:\[\[\w+]] )?RASTERPROC_API [^(]*?(\w+)\(", headers, re.M))
    symbols = shell("nm", "-DC", "--defined-only", "--format=just-symbols", library).splitlines()
    exported = {re.match(r"(.* for )?(rasterproc::)?(\w*)", symbol)[3] for symbol in symbols}
    assert exported == declared


def test_the_examples_build_with_find_package(prefix):
    build_project(shutil.copytree(EXAMPLES, "examples"), f"-DCMAKE_PREFIX_PATH={prefix}")
    cells = [int(line.split()[-2]) for line in shell("built/steepness", SAMPLE).splitlines()]
    assert (len(cells), sum(cells)) == (3, (read(SAMPLE)[1:-1, 1:-1]).size)
    picture = shell("built/shaded_hill").splitlines()
    assert (picture[8][24], picture[15][40]) == (" ", "@"), "it is lit from the north-west"


def test_the_debian_package_computes_slope():
    if not shutil.which("dpkg-shlibdeps") or "CONDA_PREFIX" in os.environ:
        pytest.skip("this is not a build against Debian's libraries")
    shell("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path().glob("rasterproc_*.deb")
    needs = shell("dpkg-deb", "--field", package, "Depends")
    assert "libgdal" in needs and "opencl-icd" in needs
    shell("dpkg-deb", "--extract", package, "root")
    assert_computes_slope("root/usr/bin/rasterproc")
    (plugin,) = Path("root").rglob("gdalplugins/gdal_rasterproc.so")
    assert Path("/", plugin.relative_to("root").parent).is_dir(), "GDAL's own plugins are elsewhere"


def test_fetch_content_builds_the_library_and_no_tests(repository):
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(client LANGUAGES C CXX)
        include(FetchContent)
        FetchContent_Declare(rasterproc GIT_REPOSITORY {repository.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(rasterproc)
        add_executable(client {EXAMPLES}/shaded_hill.c)
        target_link_libraries(client PRIVATE rasterproc::rasterproc)
    """)
    quickly = "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=64"
    build_project(".", "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON", *quickly)
    assert "@" in shell("built/client")
    assert not list(Path("built").rglob("rasterproc_tests*"))


def test_pip_installs_from_git_into_a_fresh_environment(repository, tmp_path):
    """`./dev test` has installed what the other tests use with `pip install .`"""
    shell(sys.executable, "-m", "venv", "fresh")
    # With the same relative paths as in that build, ccache has every object already.
    reuse = {"TMPDIR": tmp_path, "CCACHE_BASEDIR": tmp_path, "SKBUILD_BUILD_DIR": "build-wheel"}
    shell("fresh/bin/pip", "install", f"git+{repository.as_uri()}", **reuse)
    assert_computes_slope("fresh/bin/rasterproc")
    script = "import rasterproc; print(rasterproc.apply('slope', [[0, 1, 2]] * 3)[1, 1])"
    assert float(shell("fresh/bin/python", "-c", script)) == pytest.approx(45)
    assert subprocess.call(["fresh/bin/python", "-c", "import dask"]) != 0
    assert list(Path("fresh").rglob("rasterproc/py.typed"))
