// Writes the formats that a TiffWriter cannot, by having GDAL copy a finished GeoTIFF.
#pragma once

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "io/write/output_format.hpp"

namespace rasterproc {

/// Copies the GeoTIFF `from` to `to` in `format`, on at most `threads` threads, and checks the
/// copy. Messages call the file `name`.
void copy_to_format(const Location& from, const Location& to, const std::string& name,
                    const OutputFormat& format, int threads, JobContext& context);

/// Copies a few cells of a raster like `raster`, so that what the format cannot hold is refused
/// before the job runs. Returns a folder within the empty `scratch` that holds the copy and its
/// side-cars, named as those of `output` will be.
Location trial_copy(Raster raster, const Location& scratch, const std::string& output,
                    const OutputFormat& format);

}  // namespace rasterproc
