find_package(GDAL CONFIG REQUIRED)  # which only 3.5 and later have
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(TBB 2021 REQUIRED)
find_package(Threads REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libdeflate libzstd)
find_path(OPENCL_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)

# What a client needs to compile.
add_library(rasterproc_headers INTERFACE)
target_compile_features(rasterproc_headers INTERFACE cxx_std_20)
target_include_directories(rasterproc_headers INTERFACE include)

# All of the library's code, for the tests and the Python wheel to link without a shared library.
add_library(rasterproc_engine OBJECT
  core/block_grid.cpp
  core/numbers.cpp
  core/system.cpp
  core/text.cpp
  core/tile_grid.cpp
  core/types.cpp
  budget/bill.cpp
  budget/frame.cpp
  budget/held_blocks.cpp
  budget/launch_pacer.cpp
  budget/planner.cpp
  budget/vendors.cpp
  budget/work_group.cpp
  kernel/aliases.cpp
  kernel/calc.cpp
  kernel/call.cpp
  kernel/checked_reads.cpp
  kernel/conditionals.cpp
  kernel/declarations.cpp
  kernel/directive.cpp
  kernel/expression.cpp
  kernel/functions.cpp
  kernel/generate.cpp
  kernel/header.cpp
  kernel/kernel_file.cpp
  kernel/matrix.cpp
  kernel/operations.cpp
  kernel/pixel_program.cpp
  kernel/plain_program.cpp
  kernel/preludes.cpp
  kernel/private_arrays.cpp
  kernel/scope.cpp
  kernel/signature.cpp
  kernel/source_text.cpp
  kernel/tokens.cpp
  kernel/values.cpp
  raster/borrowed.cpp
  raster/edges.cpp
  raster/grid.cpp
  raster/ground.cpp
  raster/likely_nodata.cpp
  raster/overviews.cpp
  raster/raster.cpp
  raster/thumbnail.cpp
  raster/values.cpp
  raster/views.cpp
  io/bands.cpp
  io/copy_checks.cpp
  io/crs.cpp
  io/dataset_sink.cpp
  io/described_tiff.cpp
  io/file_sink.cpp
  io/file_source.cpp
  io/footprint.cpp
  io/format_copy.cpp
  io/gdal.cpp
  io/georeference.cpp
  io/journal.cpp
  io/losses.cpp
  io/mosaic.cpp
  io/mosaic_losses.cpp
  io/neighbours.cpp
  io/netcdf_header.cpp
  io/open_dataset.cpp
  io/output_format.cpp
  io/pcidsk_header.cpp
  io/preview.cpp
  io/reading_plan.cpp
  io/rehearsal.cpp
  io/staged_output.cpp
  io/truncation.cpp
  io/vrt_writer.cpp
  io/tiff/block_encoder.cpp
  io/tiff/block_store.cpp
  io/tiff/cog.cpp
  io/tiff/directory.cpp
  io/tiff/encoder.cpp
  io/tiff/float_decoder.cpp
  io/tiff/images.cpp
  io/tiff/predictor.cpp
  io/tiff/settings.cpp
  io/tiff/strip_stream.cpp
  io/tiff/tiff_file.cpp
  io/tiff/writer.cpp
  device/binary_cache.cpp
  device/context.cpp
  device/device.cpp
  device/discovery.cpp
  device/launcher.cpp
  device/notices.cpp
  device/opencl.cpp
  device/planes.cpp
  device/program_cache.cpp
  device/quirks.cpp
  device/selection.cpp
  device/slot.cpp
  device/slot_ring.cpp
  device/spare_rings.cpp
  device/timeline.cpp
  device/turn.cpp
  device/workspace.cpp
  pipeline/outbox.cpp
  pipeline/parallel.cpp
  pipeline/pipeline.cpp
  pipeline/tile_reader.cpp
  pipeline/tile_writer.cpp
  job/blueprint.cpp
  job/destinations.cpp
  job/doubts.cpp
  job/engine.cpp
  job/execution.cpp
  job/inputs.cpp
  job/json.cpp
  job/kernel.cpp
  job/options.cpp
  job/output_bands.cpp
  job/parts.cpp
  job/provenance.cpp
  job/scheduler.cpp
  job/sources.cpp
  job/target.cpp
  job/task.cpp
  bindings/c_api.cpp
  bindings/c_rasters.cpp
)
set_target_properties(rasterproc_engine PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

# Compiles the files that match `pattern` into the library, as what `function` returns.
function(embed_kernels function pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/kernel/embed.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DFILES=${files}" -DOUTPUT=${output} -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(rasterproc_engine PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

embed_kernels(built_in_kernels ${PROJECT_SOURCE_DIR}/kernels/*.cl)
embed_kernels(built_in_headers ${PROJECT_SOURCE_DIR}/kernels/*.h)
embed_kernels(prelude_files ${CMAKE_CURRENT_SOURCE_DIR}/kernel/prelude/*.cl)

target_include_directories(rasterproc_engine PRIVATE .)
target_include_directories(rasterproc_engine SYSTEM PRIVATE ${OPENCL_CLHPP_INCLUDE_DIR})
target_link_libraries(rasterproc_engine PUBLIC rasterproc_headers PRIVATE
  fmt::fmt GDAL::GDAL nlohmann_json::nlohmann_json OpenCL::OpenCL PkgConfig::CODECS
  TBB::tbb Threads::Threads TIFF::TIFF ${CMAKE_DL_LIBS})
target_compile_definitions(rasterproc_engine PRIVATE RASTERPROC_VERSION="${PROJECT_VERSION}")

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
set_target_properties(rasterproc PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(rasterproc PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(rasterproc PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
