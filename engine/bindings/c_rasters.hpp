// The C API's views and callbacks, in the C++ API's terms.

#pragma once

#include <utility>

#include "rasterproc/raster.hpp"
#include "rasterproc/rasterproc.h"

namespace rasterproc {

PixelType from_c(rasterproc_type type);
View from_c(const rasterproc_view& view);

class CallbackSource final : public Source {
 public:
  CallbackSource(RasterInfo raster, rasterproc_transfer transfer, void* user)
      : about(std::move(raster)), transfer_(transfer), user_(user) {}

  [[nodiscard]] RasterInfo info() const override { return about; }
  void read(int band, const Rect& cells, const View& into) override;

  RasterInfo about;

 private:
  rasterproc_transfer transfer_;
  void* user_;
};

class CallbackSink final : public Sink {
 public:
  CallbackSink(rasterproc_transfer transfer, void* user) : transfer_(transfer), user_(user) {}

  void write(int band, const Rect& cells, const ConstView& from) override;

 private:
  rasterproc_transfer transfer_;
  void* user_;
};

}  // namespace rasterproc
