cmake_minimum_required(VERSION 3.22)
project(rasterproc VERSION 0.3.0 LANGUAGES CXX
  DESCRIPTION "Runs OpenCL kernels over rasters of any size")

option(RASTERPROC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RASTERPROC_INSTALL "Make rules to install and package" ${PROJECT_IS_TOP_LEVEL})
option(RASTERPROC_GDAL_DRIVER "Build the driver for GDAL, which needs the compiler that built GDAL" ON)
option(RASTERPROC_WARNINGS_AS_ERRORS "Treat the compiler's warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
endif()

# Most of the work of compiling, and of linting, is in the headers that sources share.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion
                      $<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor>
                      $<$<BOOL:${RASTERPROC_WARNINGS_AS_ERRORS}>:-Werror>)
  # A fused multiply-add would make a cell's bits depend on how its loop was vectorised. Nothing
  # traps on floating-point flags, and saying so lets loops with comparisons be vectorised.
  add_compile_options(-ffp-contract=off -fno-trapping-math)
endif()
if(MSVC)
  add_compile_options(/W3 /utf-8 /bigobj /permissive- /Zc:preprocessor /Zc:__cplusplus /fp:precise)
endif()
if(WIN32)
  add_compile_definitions(NOMINMAX _CRT_SECURE_NO_WARNINGS)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})  # a program looks for its DLLs beside it
  # Every thread gets the stack that it has on Linux, which parsers and kernels on a CPU count on.
  add_link_options($<IF:$<BOOL:${MSVC}>,/STACK:8388608,-Wl$<COMMA>--stack=8388608>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # it raises a false alarm inside std::string
endif()

include(GNUInstallDirs)
find_package(fmt REQUIRED)

add_subdirectory(engine)
add_subdirectory(apps)

if(SKBUILD)
  install(TARGETS rasterproc_program DESTINATION ${SKBUILD_SCRIPTS_DIR})
elseif(RASTERPROC_INSTALL)
  include(cmake/install.cmake)
endif()

if(RASTERPROC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
