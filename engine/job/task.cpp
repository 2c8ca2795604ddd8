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

std::optional<double> height_unit_metres(const Job& job, const Band& band, const Warn& warn) {
  const std::optional<double> metres = metres_per_unit(band.unit);
  if (!metres && !trimmed(band.unit).empty() &&
      mentions(tokenize(job.step.kernel.file().source.text()), "cell_size")) {
    warn(fmt::format(
        "{}: the unit '{}' is not metres or feet, so heights are taken to be in the unit "
        "of the CRS, or in metres if that is geographic",
        job.inputs.front().path, band.unit));
  }
  return metres;
}

}  // namespace

Task::Task(const Job& job, const Warn& warn)
    : job(checked(job)),
      inputs(job.inputs, warn),
      window(window_of(job, inputs.grid().size)),
      ground(inputs.grid(), height_unit_metres(job, inputs.first_band(), warn)),
      call(bind(job.step, [this](double metres) { return ground.cells_from_metres(metres); })) {}

}  // namespace rasterproc
