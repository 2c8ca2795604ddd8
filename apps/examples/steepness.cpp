// steepness DEM: how much of the ground is how steep. The slopes are counted as they stream past,
// so the raster may be of any size, and no file is written.

#include <gdal.h>
#include <rasterproc/rasterproc.hpp>

#include <array>
#include <iostream>
#include <memory>

namespace rp = rasterproc;

struct Histogram final : rp::Sink {
  static constexpr int step_degrees = 10;

  void write(int /*band*/, const rp::Rect& cells, const rp::ConstView& from) override {
    for (std::int64_t y = 0; y < cells.height; ++y) {
      const auto* row = static_cast<const std::uint8_t*>(from.address(0, y));
      for (std::int64_t x = 0; x < cells.width; ++x) {
        if (row[x] <= 90) ++counts.at(row[x] / step_degrees);
      }
    }
  }

  std::array<std::int64_t, 10> counts{};
};

int main(int count, char** arguments) {
  GDALAllRegister();
  const std::unique_ptr<void, decltype(&GDALClose)> dem(
      count == 2 ? GDALOpen(arguments[1], GA_ReadOnly) : nullptr, GDALClose);
  if (!dem) {
    std::cerr << "usage: steepness DEM\n";
    return 2;
  }
  Histogram histogram;
  try {
    const rp::Step smooth{rp::Kernel::find("gaussian"), {{"sigma", 1.0}}};
    const rp::Step slope{rp::Kernel::find("slope")};
    const rp::Output whole_degrees{.to = &histogram, .type = rp::PixelType::uint8, .nodata = 255};
    rp::Engine().run(
        {.inputs = {{rp::GdalDataset{dem.get()}}}, .chains = {{{smooth, slope}, whole_degrees}}},
        {.on_warning = [](const std::string& text) { std::cerr << text << "\n"; }});
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
  int degrees = 0;
  for (const std::int64_t cells : histogram.counts) {
    if (cells > 0) std::cout << "from " << degrees << " degrees: " << cells << " cells\n";
    degrees += Histogram::step_degrees;
  }
}
