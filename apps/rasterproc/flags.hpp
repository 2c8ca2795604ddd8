// The command line's options: the library's table, and the few that only this program has.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "rasterproc/options.hpp"

namespace rasterproc::cli {

/// An option that tells the program what to do, and is no part of a job.
struct ProgramOption {
  Option option;
  void (*set)(Command&, std::string_view);
};
std::span<const ProgramOption> program_options();

/// The options of both kinds, in the order of the help.
const std::vector<Option>& all_options();

/// The flag for a kernel's parameter, without its dashes. Empty if the name is one of rasterproc's
/// own, so that only --param sets it.
std::string flag_for(const Parameter& parameter);

}  // namespace rasterproc::cli
