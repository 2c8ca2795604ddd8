# What the self-contained wheel is built with, and takes its libraries from.
channels:
  - conda-forge
dependencies:
  - gcc_linux-64
  - gxx_linux-64
  - sysroot_linux-64 2.28
  - cmake
  - ninja
  - patchelf
  - python 3.12
  - pip
  - libgdal-core 3.12.*
  - libgdal-jp2openjpeg 3.12.*
  # The usual builds of these two link libraries that are under the GPL.
  - libarchive * lgpl*
  - libspatialite * lgpl*
  - clhpp
  - fmt
  - isa-l
  - libdeflate
  - libtiff
  - nlohmann_json
  - ocl-icd
  - openssl
  - libsqlite
  - tbb-devel
  - zstd
