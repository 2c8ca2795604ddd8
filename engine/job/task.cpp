#include "job/task.hpp"

#include "core/text.hpp"

namespace rasterproc {
namespace {

const Job& checked(const Job& job) {
  const KernelInfo& kernel = job.step.kernel.info();
  if (job.inputs.size() != kernel.inputs.size()) {
    fail(ErrorKind::usage,
         "{} takes {} ({}), not {}; give a file for each, or one file and a --band for each",
         kernel.name, counted(kernel.inputs.size(), "input"), join(names_of(kernel.inputs)),
         job.inputs.size());
  }
  const Resources& resources = job.resources;
  if (resources.tile && (resources.tile->width < 1 || resources.tile->height < 1)) {
    fail(ErrorKind::usage, "--tile must be at least 1x1");
  }
  if (resources.threads && *resources.threads < 1) {
    fail(ErrorKind::usage, "--threads must be at least 1");
  }
  return job;
}

Rect window_of(const Job& job, Size raster) {
  const Rect window = job.window.value_or(whole(raster));
  if (window.empty() || window.x < 0 || window.y < 0 || window.width > raster.width - window.x ||
      window.height > raster.height - window.y) {
    fail(ErrorKind::usage, "--window {},{},{},{} is not a part of the raster, which is {} x {}",
         window.x, window.y, window.width, window.height, raster.width, raster.height);
  }
  return window;
}

/// Warns of what makes cell sizes doubtful, if the kernel uses them.
Ground ground_for(const Job& job, const Inputs& inputs, const Warn& warn) {
  const std::string& unit = inputs.band(0).unit;
  const std::optional<double> metres = metres_per_unit(unit);
  const Ground ground(inputs.grid(), metres);
  if (!mentions(job.step.kernel.file().source.tokens(), "cell_size")) return ground;
  const std::string& path = job.inputs.front().path;
  if (!metres && !trimmed(unit).empty()) {
    warn(fmt::format(
        "{}: the unit '{}' is not metres or feet, so heights are taken to be in the unit "
        "of the CRS, or in metres if that is geographic",
        path, unit));
  }
  if (ground.passes_a_pole()) {
    warn(fmt::format(
        "{}: the CRS is geographic, but rows lie beyond 90 degrees of latitude; if the CRS "
        "is wrong, so are the cell sizes",
        path));
  }
  return ground;
}

}  // namespace

Task::Task(const Job& job, const Warn& warn)
    : job(checked(job)),
      inputs(job.inputs, warn),
      window(window_of(job, inputs.grid().size)),
      ground(ground_for(job, inputs, warn)),
      call(bind(job.step, [this](double metres) { return ground.cells_from_metres(metres); })) {}

}  // namespace rasterproc
