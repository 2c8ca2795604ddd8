#include "explain.hpp"

#include <fmt/ranges.h>

#include <map>

#include "table.hpp"

namespace rasterproc::cli {
namespace {

using Phrases = std::map<std::string, std::string_view>;

std::string describe_tiles(const Plan& plan) {
  const Phrases limits{{"speed", "nothing: a larger tile would fit, and be no faster"},
                       {"raster", "nothing: one tile covers the raster"},
                       {"tile_option", "--tile"},
                       {"image_width", "the device's widest image"},
                       {"image_height", "the device's highest image"},
                       {"largest_allocation", "the device's largest allocation"},
                       {"address_range", "what a kernel can address"},
                       {"device_memory", "the ceiling on device memory"},
                       {"host_memory", "the ceiling on host memory"},
                       {"shared_memory", "the memory that host and device share"}};
  return row("device", fmt::format("{} ({})", plan.device.name, to_string(plan.device.type))) +
         row("storage",
             fmt::format("{}s, {} precision", to_string(plan.storage), to_string(plan.precision))) +
         row("cells", sides(plan.window.size())) + row("tile", sides(plan.tile)) +
         row("limited by", limits.at(plan.limited_by)) +
         row("halo", fmt::format("{} x {}, which is {:.1f}% of what is read", plan.halo.x,
                                 plan.halo.y, 100 * plan.halo_share)) +
         row("tiles", std::to_string(plan.tiles)) + row("panels", std::to_string(plan.panels)) +
         row("slots", std::to_string(plan.slots)) + row("threads", std::to_string(plan.threads));
}

std::string describe_work_items(const Plan& plan) {
  const Phrases group_limits{{"speed", "a larger one would be no faster"},
                             {"device", "the device allows no more"},
                             {"registers", "the kernel's registers allow no more"},
                             {"local_memory", "the kernel's local memory allows no more"},
                             {"stack", "a group's private memory must fit on one thread's stack"},
                             {"required", "the kernel requires it"},
                             {"hint", "the kernel hints at it, or uses local memory"},
                             {"rows", "on this driver a work-item loops over a row"}};
  const Phrases private_sources{
      {"driver", "says the driver"},
      {"header", "says the kernel's header"},
      {"source", "by the arrays in the kernel's source"},
      {"unknown", "for want of a figure; a 'private' line in the header gives one"}};
  const Occupancy& occupancy = plan.occupancy;
  if (occupancy.private_source.empty()) return "";  // the job only copies an operation's result
  const std::int64_t units = plan.device.compute_units;
  return "\nWork-items:\n" +
         row("work-group", fmt::format("{}: {}", sides(occupancy.work_group),
                                       group_limits.at(occupancy.work_group_limited_by))) +
         row("private memory", fmt::format("{} each, {}", format_bytes(occupancy.private_bytes),
                                           private_sources.at(occupancy.private_source))) +
         row("concurrent",
             fmt::format("{} = {} compute units x {}: {}", occupancy.concurrent_items, units,
                         occupancy.concurrent_items / units, occupancy.concurrency_basis)) +
         row("groups running at once",
             fmt::format("{}{}", occupancy.running_groups,
                         occupancy.local_memory_limits_groups ? ", for lack of local memory" : ""));
}

std::string item(std::string_view name, std::uint64_t bytes, std::string_view note = {}) {
  return row(name, fmt::format("{:>10}{}{}", format_bytes(bytes), note.empty() ? "" : "  ", note));
}

std::string describe_arguments(const Plan& plan) {
  std::string text;
  const Binding* previous = nullptr;
  for (const Binding& binding : plan.bindings) {
    if (previous == nullptr || previous->kernel != binding.kernel)
      text += fmt::format("\nArguments of {}:\n", binding.kernel);
    text += row(binding.argument, binding.meaning);
    previous = &binding;
  }
  return text;
}

std::string describe_outputs(const Plan& plan) {
  std::string text = "\nOutputs:\n";
  for (const OutputSize& output : plan.outputs)
    text += item(output.name, output.bytes, output.is_compressed ? "before any compression" : "");
  return text;
}

std::string describe_layers(const Plan& plan) {
  std::string text = plan.layers.empty() ? "" : "\nLayers:\n";
  int number = 0;
  for (const std::vector<std::string>& names : plan.layers)
    text += row(std::to_string(++number), fmt::format("{}", fmt::join(names, "  with  ")));
  return text;
}

std::string describe_phases(const Plan& plan) {
  std::string text = plan.phases.empty() ? "" : "\nBefore the outputs:\n";
  for (const PhasePlan& phase : plan.phases) {
    const std::string of_device =
        phase.device_bytes > 0
            ? fmt::format(" and {} of the device's", format_bytes(phase.device_bytes))
            : "";
    text +=
        item(phase.name, phase.host_bytes,
             fmt::format("of the host's memory{}, in tiles of {}", of_device, sides(phase.tile)));
  }
  if (plan.temporary_bytes == 0) return text;
  return text + "\nDisk:\n" +
         item("temporary data", plan.temporary_bytes,
              "at most, in --temp-dir or beside the output");
}

std::string describe_advice(const Plan& plan) {
  std::string text = plan.advice.empty() ? "" : "\nSlower than it could be:\n";
  for (const std::string& line : plan.advice) text += fmt::format("  {}\n", line);
  return text;
}

}  // namespace

std::string explanation(const Plan& plan) {
  const Bill& bill = plan.bill;
  return "Plan:\n" + describe_tiles(plan) + describe_layers(plan) + describe_outputs(plan) +
         describe_phases(plan) + describe_arguments(plan) + describe_work_items(plan) +
         describe_advice(plan) + "\nDevice memory:\n" +
         item("planes", bill.planes, "every slot's tiles, with halo and padding") +
         item("pinned staging", bill.staging) + item("tables", bill.tables) +
         item("driver's rounding", bill.rounding) +
         item("private memory", bill.private_memory,
              "for all concurrent work-items, less any that the context includes") +
         item("total", bill.device_total) +
         item("ceiling", plan.device_ceiling_bytes,
              fmt::format("--device-memory, or the device's {} less headroom",
                          format_bytes(plan.device.memory_bytes))) +
         "\nHost memory:\n" + item("pinned staging", bill.staging) +
         item("decoded blocks", bill.decoded_blocks, "input that a tile still needs") +
         item("pending blocks", bill.pending_blocks, "output on its way to the file") +
         item("codecs", bill.codecs) + item("total", bill.host_total) +
         (plan.host_ceiling_covers_device
              ? item("with the device's", bill.host_total - bill.staging + bill.device_total,
                     "which is in the same memory")
              : "") +
         item("ceiling", plan.host_ceiling_bytes,
              "--host-memory less GDAL's cache, or half of what is available");
}

}  // namespace rasterproc::cli
