# shellcheck shell=bash disable=SC2154 # the lists of packages are in dev
# The steps of `./dev windows`, which dev reads.

windows=$PWD/build/windows
from_conda_forge=(-q -y --override-channels -c conda-forge)
windows_toolchain=(-G Ninja --log-level=WARNING --toolchain "$PWD/packaging/windows/toolchain.cmake")

windows_libraries() {
  install cmake ninja-build ccache make nasm sqlite3 dpkg-dev
  # Debian 12's MinGW misreads UTF-8 in paths.
  [[ -e $windows/compiler ]] || micromamba create "${from_conda_forge[@]}" -p "$windows/compiler" gxx_impl_win-64=15
  [[ -e $windows/conda ]] ||
    CONDA_OVERRIDE_WIN=10 micromamba create "${from_conda_forge[@]}" -p "$windows/conda" --platform win-64 \
      expat libdeflate libjpeg-turbo libpng libsqlite libtiff libwebp-base openjpeg zlib zstd python=3.14
  [[ -e $windows/sources ]] ||
    debian_sources "$windows/sources" trixie curl fmtlib gdal geos googletest khronos-opencl-clhpp \
      khronos-opencl-headers libisal nlohmann-json3 onetbb proj
  cmake -S packaging/windows/libraries -B "$windows/libraries" "${windows_toolchain[@]}" \
    -DSOURCES="$windows/sources" -DCMAKE_INSTALL_PREFIX="$windows/prefix"
  CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) cmake --build "$windows/libraries"
}

windows_packages() {
  python_environment
  cmake -S packaging/windows -B "$windows/rasterproc" "${windows_toolchain[@]}" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache ${CI:+"$strictness"} -DPYTHON="$windows/conda" \
    -DNANOBIND="$(dirname "$(build/venv/bin/python -m nanobind --include_dir)")"
  cmake --build "$windows/rasterproc" --parallel "$(nproc)"
  PYTHONPATH=packaging build/venv/bin/python packaging/windows/make_packages.py
}

start_wine() {
  install wine wine64 pocl-opencl-icd
  export WINEPREFIX=$windows/wine WINEDEBUG=-all LC_ALL=C.UTF-8
  export WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe=d'
  [[ -e $WINEPREFIX ]] || wine winecfg -v win10
  # Wine's services would keep the output of the test that started them open.
  wineserver --persistent=60 &>/dev/null || true
  wine cmd /c exit &>/dev/null
}

windows_cpp_tests() {
  start_wine
  ln -sfn ../share "$windows/prefix/bin/share"  # as in a package, GDAL has its data beside it
  local libraries
  libraries=$(find "$windows"/{prefix,compiler} -name '*.dll' -printf '%h;\n' | sort -u | tr -d '\n')
  WINEPATH="$libraries$windows/conda/Library/bin" run_tests "$windows/rasterproc"
}

# These drive Wine from outside, and compare with the results of build/rasterproc.
windows_package_tests() {
  install "${test_packages[@]}"
  build rasterproc_program
  python_environment
  start_wine
  build/venv/bin/pytest -q tests/windows
}
