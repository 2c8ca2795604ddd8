#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/header/parameters.hpp"
#include "kernel/kernel_file.hpp"
#include "rasterproc/job.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// What a kernel may need to know of the raster's place on the ground.
struct GroundInfo {
  Orientation orientation{};
  double unit_metres = 1;  ///< Of heights and cell sizes.
  bool varies_by_row = false;
};

/// A kernel with its arguments checked and worked out.
struct BoundKernel {
  struct Table {
    std::string name;
    std::string type;
    std::int64_t entries = 0;
    bool per_row = false;          ///< Because it may depend on cell sizes that are.
    std::vector<double> values{};  ///< A matrix's. The kernel's setup fills the other tables.
  };
  struct Pass {
    std::string name;
    int layers = 0;  ///< None if it does not run.
    Halo margin{};   ///< How far round a result it is needed.
  };

  std::shared_ptr<const KernelFile> file;
  GroundInfo ground;
  /// Every number that the header names: see numbers_of, and the lets.
  std::map<std::string, double> values;
  /// Every parameter as it was written, defaults included.
  std::map<std::string, std::string> texts;
  std::vector<std::size_t> outputs;  ///< Those to write, by their position in the header.
  std::vector<Table> tables;
  std::vector<Pass> passes;  ///< Those before `pixel`.
  Halo halo;
  Edge edge = Edge::nodata;
  bool uses_ground = false;  ///< Whether its code asks about the ground, or it was given a length.
  bool resamples_by_nearest = false;
  std::optional<std::uint64_t> declared_private_bytes;

  /// Whether a missing cell of this input gives a missing result.
  [[nodiscard]] bool needs(std::size_t input) const {
    return !file->plain && !file->info.inputs[input].missing_ok;
  }

  /// What to lower for a smaller halo, as in "the parameter 'radius'".
  [[nodiscard]] std::string reach_parameter() const;
};

/// Checks the step's arguments, and reads any matrix from its file.
BoundKernel bind(const Step& step, const GroundInfo& ground, const CellsFromMetres& cells = {});

}  // namespace rasterproc
