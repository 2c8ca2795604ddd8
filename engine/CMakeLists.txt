find_package(GDAL CONFIG REQUIRED)  # which only 3.5 and later have
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)  # for SHA-256; GDAL links it already
find_package(SQLite3 REQUIRED)  # for GeoPackages; PROJ links it already
find_package(TBB 2021 REQUIRED)
find_package(Threads REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libdeflate libisal libzstd)
find_path(OPENCL_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)

# What a client needs to compile.
add_library(rasterproc_headers INTERFACE)
target_compile_features(rasterproc_headers INTERFACE cxx_std_20)
target_include_directories(rasterproc_headers INTERFACE include)

# All of the library's code, for the tests and the Python wheel to link without a shared library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/bindings/python\\.cpp$")
add_library(rasterproc_engine OBJECT ${sources})
set_target_properties(rasterproc_engine PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

# Compiles the files that match some patterns into the library, as what `function` returns.
function(embed_kernels function)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/kernel/source/embed.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DFILES=${files}" -DOUTPUT=${output} -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(rasterproc_engine PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

embed_kernels(built_in_kernels ${PROJECT_SOURCE_DIR}/kernels/*.cl ${CMAKE_CURRENT_SOURCE_DIR}/whole/operations/*.cpp
              ${CMAKE_CURRENT_SOURCE_DIR}/consumers/kernels/*.cpp)
embed_kernels(built_in_headers ${PROJECT_SOURCE_DIR}/kernels/*.h)
embed_kernels(prelude_files ${CMAKE_CURRENT_SOURCE_DIR}/kernel/codegen/prelude/*.cl)
embed_kernels(engine_sources ${CMAKE_CURRENT_SOURCE_DIR}/device/*.cl ${CMAKE_CURRENT_SOURCE_DIR}/resample/*.cl
              ${CMAKE_CURRENT_SOURCE_DIR}/whole/kernels/*.cl)
embed_kernels(known_answer_files ${CMAKE_CURRENT_SOURCE_DIR}/api/known_answers.txt)
embed_kernels(frozen_files ${CMAKE_CURRENT_SOURCE_DIR}/resume/frozen_built_ins.txt)

target_include_directories(rasterproc_engine PRIVATE .)
target_include_directories(rasterproc_engine SYSTEM PRIVATE ${OPENCL_CLHPP_INCLUDE_DIR})
target_link_libraries(rasterproc_engine PUBLIC rasterproc_headers PRIVATE
  fmt::fmt GDAL::GDAL nlohmann_json::nlohmann_json OpenCL::OpenCL OpenSSL::Crypto
  PkgConfig::CODECS SQLite::SQLite3 TBB::tbb Threads::Threads TIFF::TIFF ${CMAKE_DL_LIBS})
target_compile_definitions(rasterproc_engine PRIVATE RASTERPROC_VERSION="${PROJECT_VERSION}")
if(NOT CMAKE_UNITY_BUILD)  # in which each batch reads these only once anyway
  target_precompile_headers(rasterproc_engine PRIVATE
    <algorithm> <filesystem> <functional> <map> <memory> <mutex> <set> <vector> <fmt/format.h>)
endif()

if(SKBUILD)
  target_sources(rasterproc_engine PRIVATE ${RASTERPROC_WHEEL_SOURCES})
  add_library(rasterproc::rasterproc ALIAS rasterproc_engine)
  include(bindings/python.cmake)
  return()
endif()

add_library(rasterproc SHARED)
add_library(rasterproc::rasterproc ALIAS rasterproc)
target_link_libraries(rasterproc PRIVATE rasterproc_engine)
target_compile_features(rasterproc INTERFACE cxx_std_20)
target_include_directories(rasterproc INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(rasterproc PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(rasterproc PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(rasterproc PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
