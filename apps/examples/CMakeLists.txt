# A project of its own, to copy.
cmake_minimum_required(VERSION 3.22)
project(rasterproc_examples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(rasterproc REQUIRED)
endif()
find_package(GDAL CONFIG REQUIRED)

add_executable(steepness steepness.cpp)
target_link_libraries(steepness PRIVATE rasterproc::rasterproc GDAL::GDAL)

add_executable(shaded_hill shaded_hill.c)
target_link_libraries(shaded_hill PRIVATE rasterproc::rasterproc)
