#pragma once

#include "io/read/input.hpp"

namespace rasterproc {

/// A job's inputs, open and known to share a grid. Inputs that are bands of one raster share one
/// OpenedInput, and so are decoded together.
struct Inputs {
  /// Where the cells of an input plane come from.
  struct Plane {
    std::size_t raster = 0;
    std::size_t band = 0;  ///< Its index among the bands that the source reads.
  };

  /// Opens the inputs, of which there must be at least one.
  Inputs(const std::vector<Input>& inputs, JobContext& context);

  [[nodiscard]] const Grid& grid() const { return rasters.front().source->raster().grid; }
  [[nodiscard]] const OpenedInput& raster_of(std::size_t plane) const {
    return rasters[planes[plane].raster];
  }

  std::vector<OpenedInput> rasters;
  std::vector<Plane> planes;  ///< One for each input, or for each band of an input of all bands.
  std::vector<Band> bands;    ///< One for each plane.
};

}  // namespace rasterproc
