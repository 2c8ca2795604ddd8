#include "drivers/open_job.hpp"

#include <algorithm>

#include "drivers/job_source.hpp"
#include "job/validation.hpp"
#include "job/web_grid.hpp"
#include "options/job_file.hpp"

namespace rasterproc {

namespace {

constexpr int most_nesting = 8;

/// What a job that makes web tiles of another's result calls that.
constexpr const char* result_on_own_grid = "result.rasterproc";

bool uses_an_operation(const Kernel& kernel) {
  return kernel.info().is_operation ||
         std::ranges::any_of(file_of(kernel)->used, uses_an_operation);
}

/// An operation on the whole raster would give another result on resampled cells. So such a job is
/// computed on its own grid, and becomes the one input of the job that makes the web tiles.
std::shared_ptr<const OpenedJob> take_operations_from(Job& job, RunContext& context) {
  const auto has_operation = [](const Chain& chain) {
    return std::ranges::any_of(chain.steps, uses_an_operation, &Step::kernel);
  };
  if (std::ranges::none_of(job.chains, has_operation) || !tile_format_of(job.chains[0].output))
    return nullptr;
  if (job.chains.size() > 1 || job.group)
    fail(ErrorKind::usage,
         "an operation on the whole raster can give only one set of web tiles at a time; run a job "
         "for each");
  Job first = job;
  first.chains[0].output = {.to = result_on_own_grid};
  first.resume = first.keeps_unfinished = false;
  first.bbox.reset();
  first.bbox_crs = first.cutline = "";
  if (first.grid.crs == web_crs) first.grid.crs.clear();
  auto opened = open_job(first, context, {Opening::Purpose::run});

  const Graph::Output& result = opened->graph.outputs[0];
  const Graph::Value& value = opened->graph.values[result.values[0]];
  Output& output = job.chains[0].output;
  if (!output.type && (opened->graph.is_picture(result) || value.type == PixelType::uint8))
    output.type = PixelType::uint8;
  job.inputs = {{.from = result_on_own_grid,
                 .resampling = value.is_picked ? Resampling::nearest : Resampling::bilinear}};
  job.chains[0].steps.clear();
  job.grid = {};
  job.true_ground.reset();
  return opened;
}

}  // namespace

std::unique_ptr<const OpenedJob> open_job(Job job, RunContext& context, Opening opening,
                                          int nesting) {
  const auto on_own_grid = take_operations_from(job, context);
  // Half of each ceiling is for the inputs that are job files.
  if (std::ranges::any_of(job.inputs,
                          [](const Input& input) { return is_job_file(input.name()); })) {
    for (auto* ceiling : {&job.resources.device_memory_bytes, &job.resources.host_memory_bytes}) {
      if (*ceiling) **ceiling /= 2;
    }
  }
  opening.open_file = [&context, on_own_grid, nesting, shrink = opening.shrink,
                       resources = job.resources,
                       temp_dir = job.temp_dir](const std::string& path, FileRequest request) {
    request.shrink = shrink;
    if (on_own_grid) return job_source(on_own_grid, request, context);
    if (!is_job_file(path)) return open_source(path, request, context);
    if (request.crs)
      fail(ErrorKind::usage, "{} is a job file; give `--src-crs` when you write it", path);
    if (nesting == most_nesting)
      fail(ErrorKind::input, "{} reads itself, or job files that are nested more than {} deep",
           path, most_nesting);
    Job inner = job_in_file(path);
    inner.resources = {
        resources.device_memory_bytes, resources.host_memory_bytes, {}, resources.threads, {},
        inner.resources.precision};
    inner.temp_dir = temp_dir;
    std::shared_ptr<const OpenedJob> opened =
        open_job(inner, context, {Opening::Purpose::run}, nesting + 1);
    refuse_operations(opened->graph, "the job file " + path);
    return job_source(std::move(opened), request, context);
  };
  auto opened = std::make_unique<const OpenedJob>(job, context, opening);
  if (opened->has_relative_paths()) context.pin_working_folder();
  return opened;
}

}  // namespace rasterproc
