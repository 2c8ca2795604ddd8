// Checks on a copy made by one of GDAL's drivers, many of which lose things silently.
#pragma once

#include "core/location.hpp"
#include "io/gdal/gdal.hpp"
#include "io/write/output_format.hpp"

namespace rasterproc {

/// Throws if the files in `folder` cannot grow, since some drivers ignore failed writes.
void check_disk_is_not_full(const Location& folder, const std::string& name);

/// Throws or warns if the copy at `path` has lost its mask, its nodata value or its georeferencing.
/// Messages call the file `name`.
void check_copy(GDALDatasetH original, const Location& path, const std::string& name,
                const OutputFormat& format, JobContext& context);

/// `copy` is null if the driver has refused to make one.
void check_mask_is_kept(GDALDatasetH original, GDALDatasetH copy, const OutputFormat& format);

}  // namespace rasterproc
