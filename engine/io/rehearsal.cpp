#include "io/rehearsal.hpp"

#include <algorithm>
#include <numeric>

#include "io/described_tiff.hpp"
#include "io/format_copy.hpp"

namespace rasterproc {
namespace {

/// Every cell differs, so that a format which turns the rows over is seen to. The first is 0.
bool fill(GDALRasterBandH band, Size size) {
  std::vector<std::uint8_t> cells(static_cast<std::size_t>(size.area()));
  std::iota(cells.begin(), cells.end(), 0);
  const auto width = static_cast<int>(size.width);
  const auto height = static_cast<int>(size.height);
  return GDALRasterIO(band, GF_Write, 0, 0, width, height, cells.data(), width, height, GDT_Byte, 0,
                      0) == CE_None;
}

bool write_sample(const Raster& raster, const std::filesystem::path& path) {
  const GdalMessages ignored;
  const Dataset sample = create_described(path, raster, {});
  if (!sample) return false;
  GDALRasterBandH band = GDALGetRasterBand(sample.get(), 1);
  return fill(band, raster.grid.size) &&
         (!raster.bands[0].has_mask || fill(GDALGetMaskBand(band), raster.grid.size));
}

}  // namespace

void rehearse_copy(Raster raster, const std::filesystem::path& sample,
                   const std::filesystem::path& to, const std::string& name,
                   const OutputFormat& format) {
  constexpr std::int64_t side = 10;
  raster.grid.size = {std::min(raster.grid.size.width, side),
                      std::min(raster.grid.size.height, side)};
  if (!write_sample(raster, sample)) return;
  try {
    copy_to_format(
        sample, to, name, format, 1, [](const std::string&) {}, [] {});
  } catch (const Error& error) {
    // That a driver refuses proves nothing: some take only rasters of certain sizes.
    if (error.kind() == ErrorKind::usage) throw;
  }
}

}  // namespace rasterproc
