#include "plan/compile.hpp"

#include "budget/work_group.hpp"
#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "kernel/private_arrays.hpp"

namespace rasterproc {
namespace {

std::uint64_t bytes_of_argument(const Argument& argument, int address_bits) {
  using enum Argument::Kind;
  switch (argument.kind) {
    case placement:
      return 8 * sizeof(std::int32_t);
    case frame_width:
    case frame_height:
    case frame_cells:
    case number:
      return size_of(argument.type);
    default:
      return static_cast<std::uint64_t>(address_bits / 8);
  }
}

/// Throws a device error, so that another device is tried, if the arguments do not fit. A driver
/// would say so only by a number, or not at all.
void check_argument_room(const Program& program, const BoundKernel* kernel,
                         const DeviceLimits& device) {
  std::uint64_t total_bytes = 0;
  for (const Argument& argument : program.arguments) {
    const std::uint64_t bytes = bytes_of_argument(argument, device.address_bits);
    total_bytes += (bytes - total_bytes % bytes) % bytes + bytes;  // each is aligned to its size
  }
  if (!device.most_argument_bytes || total_bytes <= *device.most_argument_bytes) return;
  fail(ErrorKind::device,
       "{} needs {} bytes for its inputs, outputs and parameters, and {} has room for {}; "
       "split it into steps that take fewer, give many layers as a stack, or choose another "
       "`--device`",
       kernel != nullptr ? kernel->file->title() : program.entry, total_bytes, device.info.name,
       *device.most_argument_bytes);
}

KernelLimits compile(const Program& program, const BoundKernel& kernel, const Target& target,
                     bool is_checked, Device& device) {
  const KernelFile& file = *kernel.file;
  try {
    return device.inspect(program);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kernel) throw;
    if (is_checked) {
      // If the mistake is the kernel's own, building it without the checks reports it.
      compile(generate(kernel, target).passes.back(), kernel, target, false, device);
      fail(ErrorKind::usage,
           "`--check` cannot follow the reads of {} through its macros; leave it out",
           file.title());
    }
    const std::string log = file.source.translate_log(error.what(), program.source);
    fail(ErrorKind::kernel, "{} cannot be built for {}:\n{}", file.title(),
         device.limits().info.name, in_users_terms(log, target.precision));
  }
}

Occupancy occupancy_of(KernelLimits limits, const BoundKernel& kernel, Precision precision,
                       DeviceLimits device, JobContext& context) {
  const KernelFile& file = *kernel.file;
  limits.array_bytes = private_array_bytes(kernel, precision);
  limits.declared_private_bytes = kernel.declared_private_bytes;
  if (file.plain) limits.hinted_work_group = file.plain->work_group_hint;
  if (file.plain && file.plain->is_one_dimensional) {
    device.largest_group_sides.height = 1;
    limits.hinted_work_group = limits.hinted_work_group.value_or(Size{256, 1});
  }
  if (!file.uses.local_memory || limits.required_work_group) return plan_occupancy(device, limits);

  // A kernel with local memory was written for one size of work-group, most often this one.
  limits.hinted_work_group = limits.hinted_work_group.value_or(Size{16, 16});
  Occupancy occupancy = plan_occupancy(device, limits);
  if (occupancy.work_group != file.plain->work_group_hint) {
    context.warn(
        "{} uses local memory, and runs in work-groups of {} x {}; if it needs another size, "
        "declare that with reqd_work_group_size",
        file.title(), occupancy.work_group.width, occupancy.work_group.height);
  }
  return occupancy;
}

}  // namespace

std::vector<PassShape> compile_passes(const ScheduledGraph& scheduled, const Target& target,
                                      Device& device, JobContext& context) {
  const bool is_checked = !scheduled.schedule.checked.empty();
  std::vector<PassShape> shapes;
  for (const Pass& pass : scheduled.schedule.passes) {
    const Program& program = pass.program;
    const BoundKernel* kernel = scheduled.kernels[shapes.size()];
    check_argument_room(program, kernel, device.limits());
    Occupancy occupancy;
    if (kernel != nullptr) {
      occupancy = occupancy_of(compile(program, *kernel, target, is_checked, device), *kernel,
                               target.precision, device.limits(), context);
    } else {
      KernelLimits limits = device.inspect(program);
      limits.array_bytes = 0;
      occupancy = plan_occupancy(device.limits(), limits);
    }
    if (program.row_step > 0) occupancy.work_group_limited_by = "rows";
    shapes.push_back({pass.halo, pass.margin, occupancy, program.uses_global_id, program.row_step,
                      program.block_side, program.scratch_bytes});
  }
  return shapes;
}

}  // namespace rasterproc
