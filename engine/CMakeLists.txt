find_package(GDAL CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(SQLite3 REQUIRED)  # for GeoPackages; PROJ links it already
find_package(TBB 2021 REQUIRED)
find_package(Threads REQUIRED)
find_package(TIFF 4.5 REQUIRED)

# Not every system has CMake's or pkg-config's files for these.
function(find_codec name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY NAMES ${name} ${ARGN} REQUIRED)
  add_library(codec::${name} INTERFACE IMPORTED)
  target_include_directories(codec::${name} INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(codec::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

find_codec(deflate libdeflate.h)
find_codec(isal isa-l/igzip_lib.h isa-l)
find_codec(zstd zstd.h)
find_path(OPENCL_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)

# What a client needs to compile.
add_library(rasterproc_headers INTERFACE)
target_compile_features(rasterproc_headers INTERFACE cxx_std_20)
target_include_directories(rasterproc_headers INTERFACE include)

# All of the library's code, for the tests and the Python wheel to link without a shared library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/bindings/python\\.cpp$")
list(FILTER sources EXCLUDE REGEX "/engine/os/[a-z]+/")
add_library(rasterproc_engine OBJECT ${sources})

if(WIN32)
  file(GLOB system_sources CONFIGURE_DEPENDS os/windows/*.cpp)
  # The macros of windows.h must not reach other sources.
  set_source_files_properties(${system_sources} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS _WIN32_WINNT=0x0A00)
  target_link_libraries(rasterproc_engine PRIVATE bcrypt $<$<BOOL:${MSVC}>:delayimp>)
  target_link_options(rasterproc_engine INTERFACE $<$<BOOL:${MSVC}>:/DELAYLOAD:OpenCL.dll>)
else()
  string(REPLACE Darwin macos system ${CMAKE_SYSTEM_NAME})
  string(TOLOWER ${system} system)
  file(GLOB system_sources CONFIGURE_DEPENDS os/posix/*.cpp os/${system}/*.cpp)
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)  # for SHA-256; GDAL links it already
  target_link_libraries(rasterproc_engine PRIVATE OpenSSL::Crypto ${CMAKE_DL_LIBS})
endif()
target_sources(rasterproc_engine PRIVATE ${system_sources})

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
  fmt::fmt GDAL::GDAL nlohmann_json::nlohmann_json OpenCL::OpenCL
  codec::deflate codec::isal codec::zstd SQLite::SQLite3 TBB::tbb Threads::Threads TIFF::TIFF)
target_compile_definitions(rasterproc_engine PRIVATE RASTERPROC_EXPORTS RASTERPROC_VERSION="${PROJECT_VERSION}")
if(NOT CMAKE_UNITY_BUILD)  # in which each batch reads these only once anyway
  target_precompile_headers(rasterproc_engine PRIVATE
    <algorithm> <filesystem> <functional> <map> <memory> <mutex> <set> <vector> <fmt/format.h>)
endif()

# A package that brings its own GDAL adds sources that tell it where its data is.
target_sources(rasterproc_engine PRIVATE ${RASTERPROC_BUNDLE_SOURCES})
set_source_files_properties(${RASTERPROC_BUNDLE_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(SKBUILD)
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
if(WIN32)
  set_target_properties(rasterproc PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib PDB_NAME librasterproc)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(rasterproc PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(rasterproc PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
