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

/// The cells for each call of Engine::measure, or none if the job has all its measurements. Without
/// those, each part would read the whole input to take them.
RASTERPROC_API std::vector<Rect> cells_to_measure(const Job& job, Size part);

/// Validates the job, makes the parts' folder and lists the parts. The job must read files and have
/// one chain, whose output path ends in ".vrt". The output's options apply to each part.
///
/// The folder's name is a hash of all that the cells depend on but the device. A part found there
/// thus belongs to this very job, and an earlier mosaic stays whole until it is replaced.
RASTERPROC_API std::vector<Part> split_job(const Job& job, Size part);

/// The job for one part, on any machine that sees the same files. Throws if the job has changed.
RASTERPROC_API Job job_for_part(Job job, const Part& part);

/// Writes the VRT, and removes the parts of any that it replaces. Throws if a part is unfinished.
RASTERPROC_API void join_parts(const Job& job, Size part);

}  // namespace rasterproc
