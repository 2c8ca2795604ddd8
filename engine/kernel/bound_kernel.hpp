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
  double unit_metres = 1;      ///< The unit of heights and cell sizes, in metres.
  bool varies_by_row = false;  ///< Whether the cell size does, as in geographic coordinates.
};

/// A kernel file bound to one step's arguments: they are checked, and the header is evaluated.
struct BoundKernel {
  struct Table {
    std::string name;
    std::string type;
    std::int64_t entries = 0;
    bool per_row = false;          ///< Whether it depends on cell sizes that vary by row.
    std::vector<double> values{};  ///< A matrix's values. The kernel's setup fills other tables.
  };
  struct Pass {
    std::string name;
    int layers = 0;  ///< 0 if the pass does not run.
    Halo margin{};   ///< How far round a result cell later passes read this one.
  };

  std::shared_ptr<const KernelFile> file;
  GroundInfo ground;
  /// Every number that the header names: the parameters' (see numbers_of) and the `let` lines'.
  std::map<std::string, double> values;
  /// Every parameter as it was written, defaults included.
  std::map<std::string, std::string> texts;
  std::vector<std::size_t> outputs;  ///< The outputs to write, by position in the header.
  std::vector<Table> tables;
  std::vector<Pass> passes;  ///< The passes that come before `pixel`.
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

/// Binds a step's kernel to its arguments, and reads any matrix from its file.
BoundKernel bind(const Step& step, const GroundInfo& ground, const CellsFromMetres& cells = {});

}  // namespace rasterproc
