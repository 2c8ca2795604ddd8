#pragma once

#include "io/gdal/dataset_files.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// The files that are read for the job's own options, such as the cutline, with their side-cars.
DatasetFiles files_of_options(const Job& job);

}  // namespace rasterproc
