find_package(GDAL CONFIG REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(TBB REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp fuzz/parsers.cpp)
add_executable(rasterproc_tests ${sources})
add_dependencies(rasterproc_tests rasterproc_program)
target_include_directories(rasterproc_tests PRIVATE
  . ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR}/apps)
target_include_directories(rasterproc_tests SYSTEM PRIVATE ${OPENCL_CLHPP_INCLUDE_DIR})
target_link_libraries(rasterproc_tests PRIVATE
  rasterproc_cli rasterproc_engine GDAL::GDAL GTest::gtest_main nlohmann_json::nlohmann_json OpenCL::OpenCL
  TBB::tbb ${CMAKE_DL_LIBS})
target_compile_definitions(rasterproc_tests PRIVATE
  RASTERPROC_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  RASTERPROC_PROGRAM_DIR="$<TARGET_FILE_DIR:rasterproc_program>")
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(rasterproc_tests PRIVATE -O0)  # they take longer to optimise than to run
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
  DatasetFileListing Digits EngineStartup Executable */Focal FocalKernels FoldedHalos FoundKernels
  Globe Horizons Hosting HostSettings InputFiles InputWarnings Installation MachineLimits */Maths
  MessageSpelling NodataResults OutputFiles Parts Passes PixelForm PlainForm Previews Publishing
  Reading Recovery Resume Seams SelfTesting Sidecars Slope SlotRing TerrainKernels TiffWriting
  */UnderOclgrind Cutlines Graphs JobFiles JobGrids Mosaics OutputStatistics PerFile PictureFiles
  Pictures PreparedJobs ReliefKernels Stacks TableKernels UsedKernels Blocks Deflating Loops
  CoarserLevels OperationGrids OperationJobs PlacesAndLengths */RandomRasters SunKernels)
list(TRANSFORM device_suites APPEND ".*")
list(JOIN device_suites ":" device_filter)
set(no_drivers ${CMAKE_CURRENT_BINARY_DIR}/no_drivers)
file(MAKE_DIRECTORY ${no_drivers})

gtest_discover_tests(rasterproc_tests TEST_FILTER "${device_filter}"
  DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300 LABELS device)
gtest_discover_tests(rasterproc_tests TEST_FILTER "-${device_filter}"
  DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300 LABELS unit
  ENVIRONMENT OCL_ICD_VENDORS=${no_drivers} ENVIRONMENT_MODIFICATION OCL_ICD_FILENAMES=unset:)
