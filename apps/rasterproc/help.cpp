#include "help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>

#include "flags.hpp"
#include "table.hpp"

namespace rasterproc::cli {
namespace {

/// Appends notes to a help text, as in "Help (note; note)".
std::string annotated(const std::string& help, const std::vector<std::string>& notes) {
  if (notes.empty()) return help;
  return fmt::format("{}{}({})", help, help.empty() ? "" : " ", fmt::join(notes, "; "));
}

std::string parameter_row(const Parameter& parameter) {
  const std::string value = parameter.type == ParameterType::choice
                                ? fmt::format("{}", fmt::join(parameter.choices, "|"))
                                : std::string(to_string(parameter.type));
  const std::string flag = flag_for(parameter);
  std::string usage = fmt::format("--param {}={}", parameter.name, value);
  if (!flag.empty()) {
    usage = "--" + flag + (parameter.type == ParameterType::boolean ? "" : " " + value);
  }
  std::vector<std::string> notes{parameter.is_optional ? "optional" : "required"};
  if (parameter.default_value) notes = {"default: " + *parameter.default_value};
  if (parameter.range) notes.push_back("in " + to_string(*parameter.range));
  if (parameter.type == ParameterType::distance)
    notes.emplace_back("cells, or a length such as 50m");
  if (parameter.type == ParameterType::area) notes.emplace_back("cells, or as in 0.5km2 or 2ha");
  if (parameter.type == ParameterType::height)
    notes.emplace_back("metres, a length such as 6ft, or a field's name");
  if (parameter.type == ParameterType::day) notes.emplace_back("1 to 366, or as in 2026-06-21");
  if (parameter.type == ParameterType::time) notes.emplace_back("UTC, as in 2026-06-21T14:30");
  if (parameter.type == ParameterType::length)
    notes.emplace_back("in the CRS's unit, or as in 500m");
  if (parameter.type == ParameterType::list) notes.emplace_back("as in 1,5,7");
  if (parameter.type == ParameterType::matrix)
    notes.emplace_back("as in '1 2 1; 2 4 2; 1 2 1', or a text file");
  if (parameter.type == ParameterType::interval)
    notes = {"LOW,HIGH", "or percentiles, as in 2%,98%", "default: the whole input's own"};
  if (parameter.type == ParameterType::classes)
    notes.emplace_back("a CSV file, or as in '0,10,1; 10,inf,2'");
  return row(usage, annotated(parameter.help, notes));
}

std::vector<std::string> notes_on(const KernelOutput& output, const KernelInfo& kernel) {
  if (output.is_like_input)
    return {"of the same type as " + kernel.inputs[output.unit_of.value()].name};
  return {std::string(output.type ? to_string(*output.type) : "real"),
          fmt::format("nodata {}", output.nodata)};
}

}  // namespace

std::string general_help() {
  std::string text =
      "Runs an OpenCL kernel over a raster of any size, tile by tile.\n\n"
      "Usage: rasterproc --kernel K [K's options] [options] INPUT... OUTPUT\n"
      "       rasterproc --kernel slope --unit percent dem.tif slope.tif\n"
      "       rasterproc --kernel sun --kernel zonal --zones roofs.shp dsm.tif roofs.gpkg\n"
      "       rasterproc --kernel contours --interval 5 tiles/ contours.gpkg\n"
      "       rasterproc --kernel streams --threshold 0.5km2 tiles/ streams.gpkg\n"
      "       rasterproc --kernel gaussian --sigma 2 --kernel slope dem.tif smooth_slope.tif\n"
      "       rasterproc --kernel slope --to slope.tif --kernel hillshade --to shade.tif dem.tif\n"
      "       rasterproc --kernel slope tiles/ --cutline county.gpkg --of COG slope.tif\n"
      "       rasterproc --kernel hillshade 'tiles/*.tif' 'shade/{name}.tif'\n"
      "       rasterproc --calc '(nir-red)/(nir+red)' nir=b8.tif red=b4.tif ndvi.tif\n"
      "       rasterproc tiles/ --cutline county.gpkg clipped.tif\n\n"
      "With no --kernel or --calc, the inputs' cells are copied.\n"
      "An INPUT is a raster, a vector file, a job file, or a set of rasters: a folder, a quoted "
      "pattern or "
      "@list.txt.\n"
      "An OUTPUT may be in object storage, have {name} for each file of a set, or be a job, "
      "*.rasterproc.\n";
  constexpr std::array titles{"Steps", "Input", "Grid", "Output", "Resources", "Information"};
  const Option* previous = nullptr;
  for (const Option& option : all_options()) {
    if (previous == nullptr || option.group != previous->group) {
      text += fmt::format("\n{}:\n", titles.at(static_cast<std::size_t>(option.group)));
    }
    text += row(fmt::format("--{} {}", option.name, option.value), option.help);
    previous = &option;
  }
  return text + "\nExit status: 0 done, 1 failed, 2 wrong usage, 130 or 143 interrupted.\n";
}

std::string kernel_help(const KernelInfo& kernel) {
  std::string text = kernel.about.empty() ? "" : kernel.about + "\n\n";
  text += fmt::format("Usage: rasterproc --kernel {}{} [options]", kernel.name,
                      kernel.halo.empty() ? " --halo N" : "");
  for (const KernelInput& input : kernel.inputs)
    text += fmt::format(" <{}>{}", input.name, input.is_stack ? "..." : "");
  text += " OUTPUT\n\nInputs:\n";
  for (const KernelInput& input : kernel.inputs)
    text += row(input.name,
                input.is_stack
                    ? annotated(input.help, {"a stack: several files, a set, or one file's bands"})
                    : input.help);
  text += "\nOutputs:\n";
  if (kernel.gives_rows())
    text += row(std::string(to_string(kernel.result)),
                "A .csv file, - for standard output, or a vector file such as .gpkg");
  if (kernel.is_picture)
    text += row("red, green, blue, alpha", annotated(kernel.outputs[0].help, {"a colour picture"}));
  for (const KernelOutput& output : kernel.outputs) {
    if (kernel.is_picture) break;
    text += row(output.name, annotated(output.help, notes_on(output, kernel)));
    for (const OutputClass& each : output.classes)
      text += row("", fmt::format("{:>3} {}", each.value, each.label));
  }
  if (kernel.may_give_features)
    text += row("features", "Instead, if OUTPUT is a vector file such as .gpkg, or a .csv file");
  if (!kernel.parameters.empty()) text += "\nOptions:\n";
  for (const Parameter& parameter : kernel.parameters) text += parameter_row(parameter);
  if (!kernel.halo.empty() && kernel.result == KernelResult::cells) {
    text += fmt::format("\nHalo: {}. Edge rule: {}.\n", kernel.halo, to_string(kernel.edge));
  }
  return text;
}

std::string kernel_list(const std::vector<Kernel>& kernels) {
  std::string text;
  for (const Kernel& kernel : kernels) {
    const KernelInfo& info = kernel.info();
    text += fmt::format("{:18} {}\n", info.name, info.about.substr(0, info.about.find('\n')));
  }
  return text;
}

std::string device_list(const std::vector<DeviceInfo>& devices) {
  if (devices.empty()) return "There is no OpenCL device. " + driver_advice() + "\n";
  std::string text;
  for (const DeviceInfo& device : devices) {
    text += fmt::format("{}: {} ({})\n", device.index, device.name, to_string(device.type));
    text += row("driver", fmt::format("{}, {}", device.platform, device.driver));
    if (!device.unusable.empty()) {
      text += row("cannot be used", device.unusable);
      continue;
    }
    text += row("memory", format_bytes(device.memory_bytes) +
                              (device.shares_host_memory ? ", shared with the host" : ""));
    text += row("largest allocation", format_bytes(device.largest_allocation_bytes));
    text += row("largest image",
                device.largest_image.area() > 0 ? sides(device.largest_image) : "none");
    text += row("largest work-group", std::to_string(device.largest_work_group));
    text += row("local memory", format_bytes(device.local_memory_bytes));
    text += row("display watchdog", device.may_have_watchdog ? "possible" : "no");
    text += row("compute units", std::to_string(device.compute_units));
    text += row("double precision", device.has_double ? "yes" : "no");
  }
  return text;
}

std::string self_test_summary(const SelfTest& test) {
  std::vector<std::string> kernels;
  std::map<std::string, std::string> faults;
  for (const auto& [kernel, arguments, storage, precision, fault] : test.results) {
    if (std::ranges::count(kernels, kernel) == 0) kernels.push_back(kernel);
    if (fault.empty()) continue;
    faults[kernel] +=
        fmt::format("\n    {}s, {} precision{}{}: {}", to_string(storage), to_string(precision),
                    arguments.empty() ? "" : ", ", arguments, fault);
  }
  const DeviceInfo& device = test.device;
  std::string text = fmt::format("{} ({}; {}, {})\n", device.name, to_string(device.type),
                                 device.platform, device.driver);
  for (const std::string& kernel : kernels)
    text += row(kernel, faults.contains(kernel) ? "WRONG" + faults[kernel] : "right");
  for (const std::string& warning : test.warnings) text += fmt::format("Warning: {}\n", warning);
  if (faults.empty()) return text + fmt::format("All {} results are right.\n", test.results.size());
  return text +
         fmt::format("{} of {} kernels are wrong on this device.\n", faults.size(), kernels.size());
}

}  // namespace rasterproc::cli
