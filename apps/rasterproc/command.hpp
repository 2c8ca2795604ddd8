#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rasterproc/job.hpp"

namespace rasterproc::cli {

/// What a command line asks for.
struct Command {
  enum class Action { help, version, list_kernels, list_devices, self_test, explain, run };

  Action action = Action::run;
  std::optional<Job> job;        ///< The job to run or explain.
  std::optional<Kernel> kernel;  ///< The kernel that `help` describes.
  std::string device = "auto";
  std::string report_path;
  std::string kernel_folder;  ///< Its kernels are listed after the built-in ones.
  bool writes_events = false;
  bool json = false;
  bool quiet = false;
};

/// Parses a command line. This loads its kernels, since they define some of the flags.
Command parse_command(const std::vector<std::string>& arguments);

}  // namespace rasterproc::cli
