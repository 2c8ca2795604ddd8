#pragma once

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// Whether add_png_rows() can write a raster of that kind, for those creation options.
bool can_add_png_rows(GDALDatasetH original, const std::vector<std::string>& options);

/// The first row of a raster, with all that describes it.
Dataset first_row_of(GDALDatasetH original);

/// Gives a PNG that GDAL has made of first_row_of() all the rows of the raster. libpng would filter
/// and compress them on one thread.
void add_png_rows(GDALDatasetH original, const Location& png, int threads, JobContext& context);

}  // namespace rasterproc
