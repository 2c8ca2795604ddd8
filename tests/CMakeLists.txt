find_package(GDAL CONFIG REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(TBB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp fuzz/parsers.cpp)
# The tests in the folder of a system need its calls, or a shell.
list(FILTER sources EXCLUDE REGEX "/tests/(posix|linux|windows)/")
if(WIN32)
  file(GLOB system_sources CONFIGURE_DEPENDS windows/*.cpp)
  set_source_files_properties(${system_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
  file(GLOB system_sources CONFIGURE_DEPENDS posix/*.cpp ${system}/*.cpp)
endif()
add_executable(rasterproc_tests ${sources} ${system_sources})
add_dependencies(rasterproc_tests rasterproc_program)
target_include_directories(rasterproc_tests PRIVATE
  . ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR}/apps)
target_include_directories(rasterproc_tests SYSTEM PRIVATE ${OPENCL_CLHPP_INCLUDE_DIR})
target_link_libraries(rasterproc_tests PRIVATE
  rasterproc_cli rasterproc_engine GDAL::GDAL GTest::gtest_main nlohmann_json::nlohmann_json OpenCL::OpenCL
  SQLite::SQLite3 TBB::tbb ${CMAKE_DL_LIBS})
target_compile_definitions(rasterproc_tests PRIVATE
  RASTERPROC_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  RASTERPROC_PROGRAM_DIR="$<TARGET_FILE_DIR:rasterproc_program>")
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(rasterproc_tests PRIVATE -O0)  # they take longer to optimise than to run
endif()
if(NOT CMAKE_UNITY_BUILD)  # in which each batch reads these only once anyway
  target_precompile_headers(rasterproc_tests PRIVATE <gtest/gtest.h> <filesystem> <fmt/format.h>)
endif()

if(CMAKE_CXX_FLAGS MATCHES "fuzzer")
  add_executable(rasterproc_fuzzer fuzz/parsers.cpp)
  target_include_directories(rasterproc_fuzzer PRIVATE . ${PROJECT_SOURCE_DIR}/engine)
  target_link_libraries(rasterproc_fuzzer PRIVATE rasterproc_engine fmt::fmt GDAL::GDAL -fsanitize=fuzzer)
endif()

# The suites that need an OpenCL device get the label `device`. All others get `unit`, and run with
# the drivers hidden: if a new suite fails with "there is no OpenCL device", add it to this list.
set(device_suites
  BandMeanings BorrowedRasters CachedPrograms Calc CApi Chains ChangingInputs Cog DamagedFiles
  DatasetFileListing OpenedFiles Digits EngineStartup Executable */Focal FocalKernels FoldedHalos FoundKernels
  Globe Horizons Hosting HostSettings InputFiles InputWarnings Installation MachineLimits */Maths
  MessageSpelling NodataResults OutputFiles Parts Passes PixelForm PlainForm Previews Publishing
  Reading Recovery Resume Seams SelfTesting Sidecars Slope SlotRing TerrainKernels TiffWriting
  */UnderOclgrind Cutlines Graphs JobFiles JobGrids Mosaics OutputStatistics PerFile PictureFiles
  Pictures PreparedJobs ReliefKernels Stacks TableKernels UsedKernels Blocks Deflating Loops
  CoarserLevels OperationGrids OperationJobs OperationMemory JobPhases Meanings SetListing PlacesAndLengths */RandomRasters SunKernels
  RoutedWater LinesOfSight TravelCosts DateGroups Repeats WebTiles RealWeather InputOptions
  HeightSystems Reprojection Resamplings ZonalTables SampledPoints TracedFeatures Aggregates WholeStatistics VectorFiles
  PosixOutputs WindowsFiles)
list(TRANSFORM device_suites APPEND ".*")
list(JOIN device_suites ":" device_filter)
set(no_drivers ${CMAKE_CURRENT_BINARY_DIR}/no_drivers)
file(MAKE_DIRECTORY ${no_drivers})

set(left_out "")
if(WIN32)
  file(STRINGS windows/left_out.txt left_out REGEX "^[^#]")
  list(JOIN left_out ":" left_out)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS windows/left_out.txt)
endif()

# A process takes as long to start a device as many a test takes to run, so tests run in shards.
function(add_shards label count filter)
  math(EXPR last "${count} - 1")
  foreach(shard RANGE ${last})
    add_test(NAME ${label}_${shard} COMMAND rasterproc_tests --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(${label}_${shard} PROPERTIES LABELS ${label} TIMEOUT 900
      ENVIRONMENT_MODIFICATION "GTEST_TOTAL_SHARDS=set:${count};GTEST_SHARD_INDEX=set:${shard};${ARGN}")
  endforeach()
endfunction()

add_shards(device 12 ${device_filter}-${left_out})
add_shards(unit 2 -${device_filter}:${left_out} OCL_ICD_VENDORS=set:${no_drivers} OCL_ICD_FILENAMES=unset:)
