# Builds the packages for a tag. This workflow has not been run yet. The ./dev commands in it have,
# but the job "native" has never been tried on any of its systems.
name: packages

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash -el {0}

jobs:
  build:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        package: [wheel, conda-package]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev ${{ matrix.package }}
      - run: sudo ./dev clean-root
        if: matrix.package == 'wheel'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.package }}
          path: dist/

  windows-packages:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows-packages
          path: dist/

  # The same packages on Windows itself, which has no GPU here.
  windows-trial:
    needs: windows-packages
    runs-on: windows-2022
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: windows-packages
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - shell: pwsh
        run: |
          pip install "$((Get-Item *win_amd64.whl).Name)[cpu]"
          reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v "$env:pythonLocation\Library\bin\intelocl64.dll" /t REG_DWORD /d 0 /f
          rasterproc --self-test

  # Each system's own compiler, against conda-forge's GDAL, and so with GDAL's driver.
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: windows-x64-msvc, runner: windows-2022, opencl: khronos-opencl-icd-loader }
          - { name: linux-aarch64, runner: ubuntu-24.04-arm, opencl: ocl-icd pocl-cpu, has_device: true }
          - { name: macos-arm64, runner: macos-15, opencl: khronos-opencl-icd-loader pocl-cpu, has_device: true }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: build
          create-args: >-
            c-compiler cxx-compiler cmake ninja libgdal libtiff libdeflate isa-l zstd sqlite openssl
            tbb-devel fmt nlohmann_json gtest clhpp ${{ matrix.opencl }}
      - uses: ilammy/msvc-dev-cmd@v1
      - run: |
          cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_FIND_FRAMEWORK=LAST \
            -DCMAKE_PREFIX_PATH="$CONDA_PREFIX;$CONDA_PREFIX/Library" -DCMAKE_CXX_FLAGS_INIT=-D_LIBCPP_DISABLE_AVAILABILITY
          cmake --build build
          ctest --test-dir build --label-regex unit --output-on-failure
          cmake --install build --prefix dist
      - run: build/rasterproc --self-test
        if: matrix.has_device
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/
