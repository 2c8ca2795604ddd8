#pragma once

#include <map>
#include <string>
#include <vector>

#include "rasterproc/kernel.hpp"

namespace rasterproc::cli {

/// The options that were given, with their values still as they were typed. A flag has the one
/// value "true" or "false".
using Options = std::map<std::string, std::vector<std::string>, std::less<>>;

/// A command line sorted by what each option belongs to.
struct ParsedArguments {
  struct Step {
    Kernel kernel;
    Options options{};  ///< The kernel's own flags are here as values of "param".
  };
  struct Chain {
    std::vector<Step> steps;
    Options options;  ///< "to", and the output options that are for this chain alone.
  };

  std::vector<Chain> chains;
  Options options;  ///< The options that belong to no step or chain.
  std::vector<std::string> files;
};

ParsedArguments parse_arguments(const std::vector<std::string>& arguments);

}  // namespace rasterproc::cli
