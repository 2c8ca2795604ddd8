// The C API's views and callbacks, in the C++ API's terms.

#pragma once

#include <utility>

#include "rasterproc/error.hpp"
#include "rasterproc/raster.hpp"
#include "rasterproc/rasterproc.h"

namespace rasterproc {

inline rasterproc_view to_c(const ConstView& view) {
  return {const_cast<void*>(view.data),
          static_cast<rasterproc_type>(static_cast<int>(view.type) + 1),
          view.size.width,
          view.size.height,
          view.row_bytes,
          view.cell_bytes};
}

inline PixelType from_c(rasterproc_type type) {
  if (type < RASTERPROC_UINT8 || type > RASTERPROC_FLOAT64)
    throw Error(ErrorKind::usage, std::to_string(type) + " is not a rasterproc_type");
  return static_cast<PixelType>(type - 1);
}

inline ValueKind from_c(rasterproc_kind kind) {
  if (kind < RASTERPROC_QUANTITY || kind > RASTERPROC_BEARING)
    throw Error(ErrorKind::usage, std::to_string(kind) + " is not a rasterproc_kind");
  return static_cast<ValueKind>(kind);
}

inline View from_c(const rasterproc_view& view) {
  constexpr std::array<std::int64_t, 10> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  const PixelType type = from_c(view.type);
  const std::int64_t cell_bytes =
      view.cell_bytes != 0 ? view.cell_bytes : sizes.at(static_cast<std::size_t>(type));
  return {view.data,
          type,
          {view.width, view.height},
          view.row_bytes != 0 ? view.row_bytes : view.width * cell_bytes,
          cell_bytes};
}

class CallbackSource final : public Source {
 public:
  CallbackSource(RasterInfo raster, rasterproc_transfer transfer, void* user)
      : about(std::move(raster)), transfer_(transfer), user_(user) {}

  [[nodiscard]] RasterInfo info() const override { return about; }

  void read(int band, const Rect& cells, const View& into) override {
    const rasterproc_view view = to_c(into);
    if (const int result = transfer_(user_, band, cells.x, cells.y, &view); result != 0)
      throw Error(ErrorKind::input, "the input's callback has returned " + std::to_string(result));
  }

  RasterInfo about;

 private:
  rasterproc_transfer transfer_;
  void* user_;
};

class CallbackSink final : public Sink {
 public:
  CallbackSink(rasterproc_transfer transfer, void* user) : transfer_(transfer), user_(user) {}

  void write(int band, const Rect& cells, const ConstView& from) override {
    const rasterproc_view view = to_c(from);
    if (const int result = transfer_(user_, band, cells.x, cells.y, &view); result != 0)
      throw Error(ErrorKind::output,
                  "the output's callback has returned " + std::to_string(result));
  }

 private:
  rasterproc_transfer transfer_;
  void* user_;
};

}  // namespace rasterproc
