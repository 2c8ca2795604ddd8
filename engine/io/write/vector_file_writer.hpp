// Writes a table in one of GDAL's vector formats.
#pragma once

#include "core/job_context.hpp"
#include "io/gdal/gdal.hpp"
#include "io/vector/table_rows.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// An item of a driver's metadata, or nothing.
std::string driver_item(GDALDriverH driver, const char* key);

/// `file` is where the output lies until it is published, and `format` is a driver's name.
std::unique_ptr<TableWriter> vector_file_writer(const Output& output, const std::string& format,
                                                const Location& file, const TableLayout& layout,
                                                JobContext& context);

}  // namespace rasterproc
