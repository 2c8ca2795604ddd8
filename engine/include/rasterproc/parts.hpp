// A job cut into windows for other processes or machines: a GeoTIFF each, and a VRT over them.

#pragma once

#include <string>
#include <vector>

#include "rasterproc/export.h"
#include "rasterproc/job.hpp"

namespace rasterproc {

struct Part {
  Rect window;
  std::string path;
  bool is_finished = false;
};

/// The job reads files, and has one chain whose output is a path that ends in ".vrt". The output's
/// options apply to each part. Refuses what can be refused, and makes the parts' folder.
///
/// That folder is named after all that the cells depend on but the device. So a part that is there
/// is a part of this very job, and an earlier mosaic stays whole until the new one replaces it.
RASTERPROC_API std::vector<Part> split_job(const Job& job, Size part);

/// For any engine that sees the same files. Throws if the job is no longer the one that was split.
RASTERPROC_API Job job_for_part(Job job, const Part& part);

/// Writes the VRT, if every part is finished, and removes the parts of one that it replaces.
RASTERPROC_API void join_parts(const Job& job, Size part);

}  // namespace rasterproc
