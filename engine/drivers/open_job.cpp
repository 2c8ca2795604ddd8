#include "drivers/open_job.hpp"

#include <algorithm>

#include "drivers/job_source.hpp"
#include "options/job_file.hpp"

namespace rasterproc {

constexpr int most_nesting = 8;

std::unique_ptr<const OpenedJob> open_job(Job job, RunContext& context, Opening opening,
                                          int nesting) {
  // Half of each ceiling is for the inputs that are job files.
  if (std::ranges::any_of(job.inputs,
                          [](const Input& input) { return is_job_file(input.name()); })) {
    for (auto* ceiling : {&job.resources.device_memory_bytes, &job.resources.host_memory_bytes}) {
      if (*ceiling) **ceiling /= 2;
    }
  }
  opening.open_file = [&context, nesting, shrink = opening.shrink, resources = job.resources,
                       temp_dir = job.temp_dir](const std::string& path, FileRequest request) {
    request.shrink = shrink;
    if (!is_job_file(path)) return open_source(path, request, context);
    if (nesting == most_nesting)
      fail(ErrorKind::input, "{} reads itself, or job files that are nested more than {} deep",
           path, most_nesting);
    Job inner = job_in_file(path);
    inner.resources = {
        resources.device_memory_bytes, resources.host_memory_bytes, {}, resources.threads, {},
        inner.resources.precision};
    inner.temp_dir = temp_dir;
    return job_source(open_job(inner, context, {Opening::Purpose::run}, nesting + 1), request,
                      context);
  };
  auto opened = std::make_unique<const OpenedJob>(job, context, opening);
  if (opened->has_relative_paths()) context.pin_working_folder();
  return opened;
}

}  // namespace rasterproc
