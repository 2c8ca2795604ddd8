#include "io/write/trial_copy.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <numeric>

#include "io/tiff/described_tiff.hpp"
#include "io/write/format_copy.hpp"

namespace rasterproc {
namespace {

/// Numbers the cells from 0, so that a format which flips the rows can be detected.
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

/// Copies a sample and returns the driver's error, if any. Our own usage errors are thrown.
std::exception_ptr try_copy(const Raster& raster, const std::filesystem::path& folder,
                            const std::string& output, const OutputFormat& format) {
  const std::filesystem::path sample = folder.string() + ".tif";
  std::error_code ignored;  // a failure here will recur with the real files
  std::filesystem::create_directories(folder, ignored);
  if (!write_sample(raster, sample)) return nullptr;
  try {
    JobContext silent;
    copy_to_format(sample, folder / std::filesystem::path(output).filename(), output, format, 1,
                   silent);
    return nullptr;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::usage) throw;
    return std::current_exception();
  }
}

Raster without_mask_and_north_up(Raster raster) {
  for (Band& band : raster.bands) band.has_mask = false;
  if (auto& t = raster.grid.transform; t && ((*t)[2] != 0 || (*t)[4] != 0 || (*t)[5] > 0)) {
    const double side = std::hypot((*t)[1], (*t)[4]);
    t = {(*t)[0], side, 0, (*t)[3], 0, -side};
  }
  return raster;
}

}  // namespace

std::filesystem::path trial_copy(Raster raster, const std::filesystem::path& scratch,
                                 const std::string& output, const OutputFormat& format) {
  constexpr std::int64_t side = 10;
  raster.grid.size = {std::min(raster.grid.size.width, side),
                      std::min(raster.grid.size.height, side)};

  const std::exception_ptr refusal = try_copy(raster, scratch / "alike", output, format);
  // Some drivers take only certain sizes, so a refusal counts only if a plainer sample passes.
  if (refusal && !try_copy(without_mask_and_north_up(raster), scratch / "plain", output, format))
    std::rethrow_exception(refusal);
  return scratch / "alike";
}

}  // namespace rasterproc
