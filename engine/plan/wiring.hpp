#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "rasterproc/job.hpp"

namespace rasterproc {

/// What each step of a job takes, as far as that can be told without opening a file. It is the one
/// place that resolves letters and names.
struct Wiring {
  /// Inputs of the job, as a chain reads them. Several are the layers of one stack.
  struct Reading {
    std::vector<Input> inputs;
    /// Whether a set gives a layer for each file, and a file a layer for each band.
    bool is_stack = false;
    /// Whether a parameter has named it, so that it is brought to the grid of the job's own inputs.
    bool is_of_a_parameter = false;
  };

  /// A reading, or one of the planes that an earlier step writes.
  struct Wire {
    bool is_from_step = false;
    std::size_t index = 0;
    std::size_t plane = 0;

    bool operator==(const Wire&) const = default;
  };

  struct WiredStep {
    Step step;                      ///< Its `outputs` include any that later steps ask for by name.
    std::vector<Wire> inputs;       ///< One for each plane that the kernel takes.
    std::size_t result_planes = 1;  ///< How many of its first planes are its result.
    /// For a step that takes any number of values, what the user calls each, if anything. They
    /// are its first `result_planes` inputs.
    std::vector<std::string> names{};
    std::vector<std::string> parameters{};  ///< Those that name its last inputs.
  };

  std::vector<Reading> readings;        ///< In the order of the job's inputs.
  std::vector<WiredStep> steps;         ///< Those of all chains, in order.
  std::vector<std::size_t> last_steps;  ///< For each chain.
};

/// Throws a usage error if a step lacks an input, a name is unknown, or an input or step is unused.
/// `is_features` tells a file of zones that is no raster.
Wiring wire(const Job& job, const std::function<bool(const std::string&)>& is_features = nullptr);

}  // namespace rasterproc
