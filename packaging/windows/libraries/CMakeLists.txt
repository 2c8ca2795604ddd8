# The libraries that conda-forge does not give for Windows, built from Debian's source packages.
cmake_minimum_required(VERSION 3.22)
project(libraries C)
include(ExternalProject)
include(ProcessorCount)
ProcessorCount(processors)

# Builds and installs a source package in SOURCES, with the options that follow its name.
function(build package)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "AFTER")
  file(GLOB source ${SOURCES}/${package}-*/)
  ExternalProject_Add(${package} SOURCE_DIR ${source} DEPENDS ${the_AFTER}
    USES_TERMINAL_BUILD ON
    CMAKE_ARGS -Wno-dev --log-level=WARNING --toolchain ${CMAKE_TOOLCHAIN_FILE}
      -DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX} -DCMAKE_INSTALL_MESSAGE=NEVER
      -DCMAKE_BUILD_TYPE=None "-DCMAKE_C_FLAGS=-O2 -DNDEBUG -w" "-DCMAKE_CXX_FLAGS=-O2 -DNDEBUG -w"
      -DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
      -DBUILD_TESTING=OFF ${the_UNPARSED_ARGUMENTS})
endfunction()

build(fmtlib -DFMT_DOC=OFF -DFMT_TEST=OFF)
build(googletest -DBUILD_GMOCK=OFF)
build(nlohmann-json3 -DJSON_BuildTests=OFF)
build(khronos-opencl-headers)
build(khronos-opencl-clhpp -DBUILD_DOCS=OFF -DBUILD_EXAMPLES=OFF AFTER khronos-opencl-headers)
build(onetbb -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF -DTBB_ENABLE_IPO=OFF)

file(GLOB isal ${SOURCES}/libisal-*/)
ExternalProject_Add(libisal SOURCE_DIR ${isal} BUILD_IN_SOURCE ON CONFIGURE_COMMAND ""
  BUILD_COMMAND make -s -j${processors} -f Makefile.unx arch=mingw "units=crc igzip" lib
    CC=${CMAKE_C_COMPILER} AR=${CMAKE_AR} AS=nasm
  INSTALL_COMMAND install -D bin/isa-l.a ${CMAKE_INSTALL_PREFIX}/lib/libisal.a
  COMMAND install -D -t ${CMAKE_INSTALL_PREFIX}/include/isa-l include/igzip_lib.h)

# An import library that loads OpenCL.dll at the first call, so that a program starts without one.
file(GLOB header ${SOURCES}/khronos-opencl-headers-*/CL/cl.h)
file(STRINGS ${header} functions REGEX "^cl[A-Za-z0-9]+ *\\(")
list(TRANSFORM functions REPLACE " *\\(.*" "")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT OpenCL.def CONTENT "LIBRARY OpenCL.dll\nEXPORTS\n${functions}\n")
file(MAKE_DIRECTORY ${CMAKE_INSTALL_PREFIX}/lib)
execute_process(COMMAND ${CMAKE_DLLTOOL} -d OpenCL.def -y ${CMAKE_INSTALL_PREFIX}/lib/libOpenCL.a
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)

# With Windows' own TLS, and so its certificates. conda-forge's brings 50 MB of other libraries.
build(curl -DBUILD_SHARED_LIBS=OFF -DBUILD_CURL_EXE=OFF -DBUILD_EXAMPLES=OFF -DBUILD_LIBCURL_DOCS=OFF
  -DENABLE_CURL_MANUAL=OFF -DCMAKE_UNITY_BUILD=ON -DHTTP_ONLY=ON -DCURL_USE_SCHANNEL=ON -DENABLE_UNICODE=ON
  -DCURL_USE_LIBPSL=OFF -DCURL_USE_LIBSSH2=OFF -DCURL_USE_PKGCONFIG=OFF -DCURL_ZSTD=OFF)
# A library of its own, since the LGPL lets a user replace it.
build(geos -DBUILD_GEOSOP=OFF -DCMAKE_UNITY_BUILD=OFF -DCMAKE_PROJECT_GEOS_INCLUDE=${CMAKE_CURRENT_SOURCE_DIR}/geos.cmake)
set(for_gcc_15 "-DCMAKE_CXX_FLAGS=-O2 -DNDEBUG -w -include cstdint")
build(proj -DBUILD_SHARED_LIBS=OFF -DBUILD_APPS=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=8 -DEMBED_RESOURCE_FILES=OFF
  ${for_gcc_15} AFTER curl nlohmann-json3)

set(gdal_options -DGDAL_USE_EXTERNAL_LIBS=OFF -DGDAL_BUILD_OPTIONAL_DRIVERS=OFF -DOGR_BUILD_OPTIONAL_DRIVERS=OFF)
foreach(library CURL DEFLATE EXPAT GEOS JPEG OPENJPEG PNG SQLITE3 TIFF WEBP ZLIB ZSTD)
  list(APPEND gdal_options -DGDAL_USE_${library}=ON)
endforeach()
foreach(format AAIGRID AIGRID DTED ERS GSG HFA IDRISI JP2OPENJPEG JPEG KMLSUPEROVERLAY MBTILES PCIDSK PNG RAW SAGA SRTMHGT USGSDEM WEBP XYZ ZARR)
  list(APPEND gdal_options -DGDAL_ENABLE_DRIVER_${format}=ON)
endforeach()
foreach(format AVC CSV DXF FLATGEOBUF GML GPKG GPX KML MVT OPENFILEGDB SQLITE TAB XLSX)
  list(APPEND gdal_options -DOGR_ENABLE_DRIVER_${format}=ON)
endforeach()
build(gdal ${gdal_options} -DBUILD_APPS=OFF -DBUILD_PYTHON_BINDINGS=OFF -DBUILD_JAVA_BINDINGS=OFF
  -DBUILD_CSHARP_BINDINGS=OFF -DENABLE_GNM=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=8
 
  ${for_gcc_15} AFTER curl geos proj)
