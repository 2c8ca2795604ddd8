#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/kernel_file.hpp"
#include "kernel/values.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// A kernel with its arguments checked and worked out.
struct Call {
  const KernelFile* file = nullptr;
  /// Every parameter, and the constants of their choices.
  std::map<std::string, double> values;
  /// Every parameter as it was written, defaults included.
  std::map<std::string, std::string> texts;
  std::vector<std::size_t> outputs;  ///< Those to write, by their position in the header.
  Halo halo;
  Edge edge = Edge::nodata;
  std::optional<std::uint64_t> declared_private_bytes;

  /// The inputs, by position, whose missing cells give missing results.
  [[nodiscard]] std::vector<std::size_t> needed_inputs() const;

  /// What to lower for a smaller halo, as in "the parameter 'radius'".
  [[nodiscard]] std::string reach_parameter() const;
};

/// The call refers to the step's kernel, which must outlive it.
Call bind(const Step& step, const CellsFromMetres& cells_from_metres);

}  // namespace rasterproc
