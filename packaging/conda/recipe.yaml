# For rattler-build. `./dev conda-package` builds and tests it.
context:
  version: "0.3.0"

package:
  name: rasterproc
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - ${{ PYTHON }} -m pip install . --no-deps --no-build-isolation

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
  host:
    - python
    - pip
    - scikit-build-core
    - nanobind
    - clhpp
    - fmt
    - isa-l
    - libdeflate
    - libgdal-core
    - libtiff
    - nlohmann_json
    - ocl-icd
    - openssl
    - libsqlite
    - tbb-devel 2022.*  # the newer ones need an hwloc that pocl-cpu cannot share
    - zstd
  run:
    - python
    - numpy >=1.24
    - tqdm >=4.60
    - ocl-icd-system
    - sqlite >=3.40  # PROJ takes any, and an old one replaces GDAL's libsqlite

tests:
  - requirements:
      run:
        - pocl-cpu
    files:
      source:
        - data/jacksboro.tif
    script:
      - rasterproc --kernel slope data/jacksboro.tif slope.tif
      - python -c "import rasterproc; assert rasterproc.open('slope', 'data/jacksboro.tif').read()[9, 9] > 0"

about:
  summary: Runs OpenCL kernels over rasters of any size
  license: MIT
  license_file: LICENSE
