find_package(nlohmann_json REQUIRED)

# All of the program but main(), so that tests can call it.
add_library(rasterproc_cli STATIC
  rasterproc/arguments.cpp
  rasterproc/command.cpp
  rasterproc/events.cpp
  rasterproc/explain.cpp
  rasterproc/flags.cpp
  rasterproc/help.cpp
  rasterproc/progress.cpp
  rasterproc/report_file.cpp
  rasterproc/watchdog.cpp)
target_link_libraries(rasterproc_cli PUBLIC rasterproc_headers fmt::fmt PRIVATE nlohmann_json::nlohmann_json)

add_executable(rasterproc_program rasterproc/main.cpp)
target_link_libraries(rasterproc_program PRIVATE rasterproc_cli rasterproc::rasterproc)
set_target_properties(rasterproc_program PROPERTIES
  OUTPUT_NAME rasterproc
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(RASTERPROC_GDAL_DRIVER AND NOT SKBUILD)
  find_package(GDAL CONFIG REQUIRED)
  add_library(gdal_rasterproc MODULE gdal/driver.cpp gdal/job_band.cpp gdal/job_dataset.cpp)
  target_link_libraries(gdal_rasterproc PRIVATE rasterproc::rasterproc GDAL::GDAL)
  target_link_options(gdal_rasterproc PRIVATE $<$<BOOL:${MSVC}>:/EXPORT:GDALRegister_rasterproc>)
  set_target_properties(gdal_rasterproc PROPERTIES
    PREFIX ""
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gdalplugins)
endif()

if(RASTERPROC_BUILD_TESTS)
  add_subdirectory(examples)
  add_executable(rasterproc_latency bench/latency.cpp)
  target_link_libraries(rasterproc_latency PRIVATE rasterproc::rasterproc)
endif()
