#pragma once

#include <vector>

#include "support/jobs.hpp"

namespace rasterproc::test {

/// A copy of cells as floats, which a job can read or write through a view.
struct Floats {
  explicit Floats(const Cells& cells)
      : size(cells.size), values(cells.values.begin(), cells.values.end()) {}
  explicit Floats(Size extent) : size(extent), values(static_cast<std::size_t>(extent.area())) {}

  View view() { return {values.data(), size}; }
  [[nodiscard]] Cells cells() const {
    return {size, std::vector<double>(values.begin(), values.end())};
  }

  Size size;
  std::vector<float> values;
};

/// The georeference that write_raster gives a file with these options.
inline Georeference place_of(const RasterOptions& options = {}) {
  return {options.transform, options.crs};
}

/// Runs the job into memory, and returns its one band.
inline Cells computed(Engine& engine, Job job) {
  Floats result(outline(job).window.size());
  output_of(job) = {result.view()};
  engine.run(job);
  return result.cells();
}

}  // namespace rasterproc::test
