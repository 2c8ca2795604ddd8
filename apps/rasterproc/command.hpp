#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rasterproc/job.hpp"

namespace rasterproc::cli {

/// What a command line asks for.
struct Command {
  enum class Action { help, version, list_kernels, list_devices, explain, run };

  Action action = Action::run;
  std::optional<Job> job;        ///< To run or explain.
  std::optional<Kernel> kernel;  ///< To describe, with `help`.
  std::string device = "auto";
  std::string report_path;
  bool json = false;
  bool quiet = false;
};

/// Reads the kernel file too, since that says which flags there are.
Command parse_command(const std::vector<std::string>& arguments);

}  // namespace rasterproc::cli
