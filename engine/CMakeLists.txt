find_package(GDAL 3.5 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(TBB 2021 REQUIRED)
find_package(Threads REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libdeflate libzstd)
find_path(OPENCL_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)

add_library(rasterproc STATIC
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
  raster/edges.cpp
  raster/grid.cpp
  raster/ground.cpp
  raster/likely_nodata.cpp
  raster/overviews.cpp
  raster/raster.cpp
  raster/thumbnail.cpp
  raster/values.cpp
  io/bands.cpp
  io/copy_checks.cpp
  io/file_sink.cpp
  io/file_source.cpp
  io/footprint.cpp
  io/format_copy.cpp
  io/gdal.cpp
  io/georeference.cpp
  io/journal.cpp
  io/mosaic.cpp
  io/output_format.cpp
  io/preview.cpp
  io/reading_plan.cpp
  io/staged_output.cpp
  io/truncation.cpp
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
  device/opencl.cpp
  device/planes.cpp
  device/quirks.cpp
  device/selection.cpp
  device/slot.cpp
  device/slot_ring.cpp
  device/timeline.cpp
  device/workspace.cpp
  pipeline/outbox.cpp
  pipeline/parallel.cpp
  pipeline/pipeline.cpp
  pipeline/tile_reader.cpp
  pipeline/tile_writer.cpp
  job/blueprint.cpp
  job/doubts.cpp
  job/engine.cpp
  job/execution.cpp
  job/inputs.cpp
  job/json.cpp
  job/kernel.cpp
  job/output_bands.cpp
  job/provenance.cpp
  job/scheduler.cpp
  job/target.cpp
  job/task.cpp
)
add_library(rasterproc::rasterproc ALIAS rasterproc)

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
  target_sources(rasterproc PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

embed_kernels(built_in_kernels ${PROJECT_SOURCE_DIR}/kernels/*.cl)
embed_kernels(built_in_headers ${PROJECT_SOURCE_DIR}/kernels/*.h)
embed_kernels(prelude_files ${CMAKE_CURRENT_SOURCE_DIR}/kernel/prelude/*.cl)

target_compile_features(rasterproc PUBLIC cxx_std_20)
target_include_directories(rasterproc PUBLIC include PRIVATE .)
target_include_directories(rasterproc SYSTEM PRIVATE ${OPENCL_CLHPP_INCLUDE_DIR})
target_link_libraries(rasterproc PRIVATE
  fmt::fmt GDAL::GDAL nlohmann_json::nlohmann_json OpenCL::OpenCL PkgConfig::CODECS
  TBB::tbb Threads::Threads TIFF::TIFF)
target_compile_definitions(rasterproc PRIVATE RASTERPROC_VERSION="${PROJECT_VERSION}")
