# rasterproc as its Windows packages have it, with the tests and the wheel's module.
cmake_minimum_required(VERSION 3.22)
project(windows_packages LANGUAGES CXX)

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../..)
set(RASTERPROC_BUILD_TESTS ON)
set(RASTERPROC_GDAL_DRIVER OFF)
set(RASTERPROC_BUNDLE_SOURCES ${root}/packaging/bundle/windows.cpp)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
enable_testing()
add_subdirectory(${root} bin)

# nanobind's own CMake would ask a Python that runs here. The stable ABI of 3.12 is its oldest.
add_library(_native MODULE ${root}/engine/bindings/python.cpp ${NANOBIND}/src/nb_combined.cpp)
target_compile_definitions(_native PRIVATE Py_LIMITED_API=0x030C0000 NB_COMPACT_ASSERTIONS)
target_compile_options(_native PRIVATE -Os -fno-strict-aliasing)
target_include_directories(_native PRIVATE
  ${root}/engine ${NANOBIND}/include ${NANOBIND}/ext/robin_map/include ${PYTHON}/include)
target_link_libraries(_native PRIVATE rasterproc_engine ${PYTHON}/libs/python3.lib)
set_target_properties(_native PROPERTIES PREFIX "" SUFFIX .pyd LIBRARY_OUTPUT_DIRECTORY bin)
