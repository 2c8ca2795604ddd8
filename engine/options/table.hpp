// The one table of options. It sets them from text, and gives them back for each record of a job.
// A new option is a new row, which must say what records it goes into.
#pragma once

#include "rasterproc/options.hpp"

namespace rasterproc {

enum class Record {
  job_file,
  provenance,   ///< The metadata that tells what has made a file.
  fingerprint,  ///< What must be the same for an unfinished output to be resumed.
  identity,     ///< What must be the same for a finished output to be kept.
};

/// An option that is set, with its values as set_option() takes them.
struct GivenOption {
  const Option& option;
  std::vector<std::string> values;

  [[nodiscard]] bool names_a_file() const { return option.value == "FILE"; }
};

/// The options of an Input, a Step, an Output or a Job that are set and go into that record.
template <typename Scope>
std::vector<GivenOption> given_options(const Scope& scope, Record record);

/// The options as they would stand on a command line, each with a blank before it.
std::string as_arguments(const std::vector<GivenOption>& given);

std::string quoted_for_a_shell(const std::string& text);

}  // namespace rasterproc
