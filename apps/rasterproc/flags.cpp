#include "flags.hpp"

#include <algorithm>
#include <array>

#include "rasterproc/error.hpp"

namespace rasterproc::cli {

namespace {

/// Of several actions on one line, the one that comes first in Command::Action is taken.
template <Command::Action Action>
void ask_for(Command& command, std::string_view /*value*/) {
  command.action = std::min(command.action, Action);
}

void set_progress(Command& command, std::string_view form) {
  if (form != "json") throw Error(ErrorKind::usage, "--progress takes only 'json'");
  command.writes_events = true;
}

// clang-format off
constexpr auto program_table = [] {
  using enum Command::Action;
  using enum Option::Takes;
  using Text = std::string_view;
  constexpr Option::Group group = Option::Group::information;
  return std::to_array<ProgramOption>({
    {{group, "explain", nothing, "", "Print the plan and its memory bill; compute nothing"}, ask_for<explain>},
    {{group, "report", one, "FILE.json", "Write the plan, and what happened"}, [](Command& to, Text path) { to.report_path = path; }},
    {{group, "progress", one, "json", "Write the plan, progress and the end as lines of JSON"}, set_progress},
    {{group, "list-kernels", nothing, "", "List the built-in kernels"}, ask_for<list_kernels>},
    {{group, "kernel-dir", one, "FOLDER", "List that folder's .cl files too"}, [](Command& to, Text path) { to.kernel_folder = path; }},
    {{group, "list-devices", nothing, "", "List the OpenCL devices"}, ask_for<list_devices>},
    {{group, "self-test", nothing, "", "Try every built-in kernel on the device"}, ask_for<self_test>},
    {{group, "json", nothing, "", "Give a list or the self-test as JSON"}, [](Command& to, Text) { to.json = true; }},
    {{group, "quiet", nothing, "", "Print only warnings and errors"}, [](Command& to, Text) { to.quiet = true; }},
    {{group, "help", nothing, "", "Print this; after --kernel K, describe K"}, ask_for<help>},
    {{group, "version", nothing, "", "Print the version"}, ask_for<version>},
  });
}();

/// The flags that a kernel's parameter of the same name does not take over. The list never grows,
/// so that a new option cannot change what a command means.
constexpr auto reserved_flags = std::to_array<std::string_view>({
    "band", "calc", "check", "co", "compress", "device", "device-memory", "edge", "entry",
    "explain", "halo", "help", "host-memory", "json", "kernel", "list-devices", "list-kernels",
    "nodata", "of", "oo", "ot", "outputs", "overwrite", "param", "precision", "preview", "quiet",
    "report", "resume", "src-nodata", "storage", "threads", "tile", "to", "version", "window"});
// clang-format on

}  // namespace

std::span<const ProgramOption> program_options() { return program_table; }

const std::vector<Option>& all_options() {
  static const std::vector<Option> all = [] {
    std::vector<Option> both(options().begin(), options().end());
    for (const ProgramOption& own : program_table) both.push_back(own.option);
    return both;
  }();
  return all;
}

std::string flag_for(const Parameter& parameter) {
  std::string flag = parameter.name;
  std::ranges::replace(flag, '_', '-');
  return std::ranges::count(reserved_flags, flag) > 0 || flag.starts_with('-') ? "" : flag;
}

}  // namespace rasterproc::cli
