// The source and the sink that the Python module lends a job. Neither calls Python.

#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "rasterproc/error.hpp"
#include "rasterproc/raster.hpp"

namespace rasterproc::python {

/// A stack in memory, with a band for each layer. `about` describes the first layer, and
/// `dates` has one for each layer, or none.
class LayersSource final : public Source {
 public:
  LayersSource(Array about, std::int64_t layers, std::int64_t layer_bytes,
               std::vector<std::string> dates)
      : first_(std::move(about)),
        piece_(first_.piece.value()),
        layers_(layers),
        layer_bytes_(layer_bytes),
        dates_(std::move(dates)) {}

  [[nodiscard]] RasterInfo info() const override {
    RasterInfo raster{piece_.raster, {}, first_.georeference};
    for (std::int64_t layer = 0; layer < layers_; ++layer) {
      raster.bands.push_back(
          {.type = first_.cells.type,
           .scale = first_.scale,
           .offset = first_.offset,
           .unit = first_.unit,
           .description = "layer " + std::to_string(layer),
           .classes = first_.classes,
           .kind = first_.kind,
           .date = dates_.empty() ? "" : dates_.at(static_cast<std::size_t>(layer))});
    }
    return raster;
  }

  /// A block holds every layer, so a deep stack has low ones.
  [[nodiscard]] Size block() const override {
    return {512, std::clamp<std::int64_t>(4096 / layers_, 1, 256)};
  }

  [[nodiscard]] bool is_thread_safe() const override { return true; }

  void read(int band, const Rect& cells, const View& into) override {
    const ConstView& held = first_.cells;
    const std::int64_t left = cells.x - piece_.origin.x;
    const std::int64_t top = cells.y - piece_.origin.y;
    if (std::min(left, top) < 0 || left + cells.width > held.size.width ||
        top + cells.height > held.size.height) {
      throw Error(ErrorKind::usage, "a chunk of the array lacks cells that the job reads");
    }
    const std::int64_t run = held.cell_bytes == into.cell_bytes ? cells.width : 1;
    for (std::int64_t y = 0; y < cells.height; ++y) {
      for (std::int64_t x = 0; x < cells.width; x += run) {
        const auto* cell = static_cast<const std::byte*>(held.address(left + x, top + y));
        std::memcpy(into.address(x, y), cell + (band - 1) * layer_bytes_,
                    static_cast<std::size_t>(run * into.cell_bytes));
      }
    }
  }

 private:
  Array first_;
  Array::Piece piece_;
  std::int64_t layers_;
  std::int64_t layer_bytes_;
  std::vector<std::string> dates_;
};

/// Stands for the output of a job that is only outlined or measured.
struct NoSink final : Sink {
  void write(int /*band*/, const Rect& /*cells*/, const ConstView& /*from*/) override {}
};

}  // namespace rasterproc::python
