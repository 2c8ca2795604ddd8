#include "plan/target.hpp"

#include "device/driver/quirks.hpp"

namespace rasterproc {

Target choose_target(const DeviceInfo& device, const std::vector<const KernelFile*>& kernels,
                     const Resources& resources, std::optional<PixelType> wide_type,
                     const Warn& warn) {
  const KernelFile* plain = nullptr;
  for (const KernelFile* kernel : kernels) {
    if (kernel->plain) plain = kernel;
  }
  if (plain != nullptr && resources.storage == Storage::buffer) {
    fail(ErrorKind::usage, "{} is a plain kernel, which takes images; leave out --storage",
         plain->info.name);
  }
  const bool has_images = device.largest_image.area() > 0;
  const bool needs_images = plain != nullptr || resources.storage == Storage::image;
  if (needs_images && !has_images) {
    fail(ErrorKind::device, "{} has no single-channel float images; {}", device.name,
         plain != nullptr ? "choose another --device, or write the kernel in the pixel form"
                          : "use --storage buffer");
  }

  std::string why_not_double;
  if (!device.has_double) why_not_double = fmt::format("{} has no double precision", device.name);
  if (needs_images) why_not_double = "images hold single precision";
  if (resources.precision == Precision::float64 && !why_not_double.empty()) {
    fail(needs_images ? ErrorKind::usage : ErrorKind::device,
         "--precision double is not possible: {}", why_not_double);
  }
  if (!resources.precision && wide_type && !why_not_double.empty()) {
    warn(fmt::format("the {} input is rounded to about 7 digits, because {}", to_string(*wide_type),
                     why_not_double));
  }

  Target target;
  const bool wants_double = wide_type && why_not_double.empty();
  target.precision =
      resources.precision.value_or(wants_double ? Precision::float64 : Precision::float32);
  const bool suits_images =
      device.type == DeviceType::gpu && has_images && target.precision == Precision::float32;
  target.storage =
      resources.storage.value_or(needs_images || suits_images ? Storage::image : Storage::buffer);
  target.inline_maths = device.type == DeviceType::cpu;
  target.item_per_row = quirks_of(device).prefers_loops;
  return target;
}

}  // namespace rasterproc
