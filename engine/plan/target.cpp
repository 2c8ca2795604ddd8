#include "plan/target.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "device/driver/quirks.hpp"

namespace rasterproc {
namespace {

/// The first kernel that takes images, or null.
const BoundKernel* image_kernel(const Graph& graph) {
  for (const BoundKernel& kernel : graph.kernels) {
    if (kernel.file->plain && kernel.file->plain->has_images()) return &kernel;
  }
  return nullptr;
}

bool needs_images(const Graph& graph, const Resources& resources) {
  return image_kernel(graph) != nullptr || resources.storage == Storage::image;
}

/// Whether an image has room for a useful tile besides the halo.
bool fits_in(Size image, Halo halo) {
  constexpr std::int64_t least_tile = 64;
  return least_tile + 2 * halo.x <= image.width && least_tile + 2 * halo.y <= image.height;
}

/// A message, if some kernel would take more images than the device allows one launch.
std::optional<std::string> excess_of_images(const Graph& graph, const DeviceInfo& device) {
  for (const BoundKernel& kernel : graph.kernels) {
    const KernelFile& file = *kernel.file;
    auto read = std::ssize(file.info.inputs);
    for (const BoundKernel::Use& use : kernel.uses) read += std::ssize(use.outputs);
    for (const BoundKernel::Pass& pass : kernel.passes) read += pass.layers;
    const auto written = file.plain ? std::ssize(file.info.outputs) : std::ssize(kernel.outputs);
    if (read <= device.most_read_images && written <= device.most_written_images) continue;
    return fmt::format("{} would read {} images and write {}, and {} allows {} and {}",
                       file.title(), read, written, device.name, device.most_read_images,
                       device.most_written_images);
  }
  return std::nullopt;
}

void warn_of_lost_digits(const Graph& graph, const std::string& reason, JobContext& context) {
  if (graph.wide_type) {
    context.warn("the {} input is rounded to about 7 digits, because {}",
                 to_string(*graph.wide_type), reason);
  } else if (graph.wide_output) {
    context.warn("the {} output has only about 7 digits, because {}", to_string(*graph.wide_output),
                 reason);
  }
}

}  // namespace

Precision preferred_precision(const Graph& graph, const Resources& resources) {
  if (const BoundKernel* plain = image_kernel(graph);
      plain != nullptr && resources.storage == Storage::buffer) {
    fail(ErrorKind::usage, "{} is a plain kernel, which takes images; leave out `--storage`",
         plain->file->title());
  }
  const bool is_single = needs_images(graph, resources);
  if (is_single && resources.precision == Precision::float64)
    fail(ErrorKind::usage, "`--precision double` is not possible: images hold single precision");
  return resources.precision.value_or(
      (graph.wide_type || graph.wide_output || graph.takes_counts) && !is_single
          ? Precision::float64
          : Precision::float32);
}

Target choose_target(const Graph& graph, const Resources& resources, const DeviceInfo& device,
                     JobContext& context) {
  Target target{.precision = preferred_precision(graph, resources),
                .is_cpu = device.type == DeviceType::cpu,
                .item_per_row = quirks_of(device).prefers_loops};
  if (std::ranges::all_of(graph.kernels, &BoundKernel::is_operation)) return target;
  const bool must_use_images = needs_images(graph, resources);
  if (must_use_images && device.largest_image.area() == 0) {
    fail(ErrorKind::device, "{} has no single-channel float images; {}", device.name,
         image_kernel(graph) != nullptr
             ? "choose another `--device`, or write the kernel in the pixel form"
             : "use `--storage buffer`");
  }
  if (!device.has_double) {
    if (resources.precision == Precision::float64)
      fail(ErrorKind::device, "`--precision double` is not possible: {} has no double precision",
           device.name);
    target.precision = Precision::float32;
  }
  if (!resources.precision && target.precision == Precision::float32) {
    warn_of_lost_digits(
        graph,
        must_use_images ? "images hold single precision" : device.name + " has no double precision",
        context);
  }
  if (graph.rounds_counts && target.precision == Precision::float32) {
    context.warn(
        "counts and labels above 16,777,216 are rounded in the step that takes them, which is in "
        "single precision; "
        "they are exact in a file of their own");
  }

  const std::optional<std::string> excess = excess_of_images(graph, device);
  if (must_use_images && excess) fail(ErrorKind::device, "{}; use buffers", *excess);
  const bool suits_images = device.type == DeviceType::gpu &&
                            target.precision == Precision::float32 &&
                            fits_in(device.largest_image, graph.halo) && !excess;
  target.input_storage = resources.storage.value_or(
      must_use_images || suits_images ? Storage::image : Storage::buffer);
  // A wide kernel takes up to 2.7 times as long on images, which is far more than one copy takes.
  const bool is_wide = std::max(graph.halo.x, graph.halo.y) > 1 || !graph.loops.empty();
  target.storage = is_wide && !must_use_images ? Storage::buffer : target.input_storage;
  return target;
}

}  // namespace rasterproc
