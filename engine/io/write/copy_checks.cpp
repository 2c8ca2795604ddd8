#include "io/write/copy_checks.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/bytes.hpp"
#include "core/system.hpp"
#include "core/text.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/georeference.hpp"

namespace rasterproc {
namespace {

int mask_flags(GDALDatasetH dataset) { return GDALGetMaskFlags(GDALGetRasterBand(dataset, 1)); }

bool is_lossy(const OutputFormat& format) {
  const CPLStringList options = option_list(format.copy_options.value(), "--co");
  const std::string codec =
      lower_case(options.FetchNameValueDef("COMPRESS", format.driver.c_str()));
  return codec == "jpeg" || codec == "webp" || options.FetchNameValue("NBITS") != nullptr;
}

std::vector<float> row_of(GDALDatasetH dataset, std::int64_t y) {
  std::vector<float> row(static_cast<std::size_t>(GDALGetRasterXSize(dataset)));
  std::ignore = read_layer(GDALGetRasterBand(dataset, 1), PixelType::float32,
                           {0, y, std::ssize(row), 1}, 0, row.data());
  return row;
}

/// With scale and offset, and NaN for missing.
std::vector<float> values_in_row(GDALDatasetH dataset, std::int64_t y) {
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  std::vector<float> row = row_of(dataset, y);
  std::vector<std::uint8_t> mask(row.size(), 1);
  std::ignore = read_layer(GDALGetMaskBand(band), PixelType::uint8, {0, y, std::ssize(row), 1}, 0,
                           mask.data());
  const double scale = GDALGetRasterScale(band, nullptr);
  const double offset = GDALGetRasterOffset(band, nullptr);
  std::ranges::transform(row, mask, row.begin(), [&](float value, std::uint8_t is_there) {
    return is_there != 0 ? static_cast<float>(value * scale + offset) : NAN;
  });
  return row;
}

/// A format that is always north-up may have turned the rows over, and then they must have moved
/// too.
bool is_in_the_same_place(GDALDatasetH original, const Grid& grid, GDALDatasetH copy,
                          const Grid& copied) {
  constexpr double tolerance_cells = 0.5;  // some keep only a few digits
  if (!difference(grid, copied, tolerance_cells)) return true;
  Grid flipped = cropped(grid, {0, grid.size.height, grid.size.width, grid.size.height});
  (*flipped.transform)[2] *= -1;
  (*flipped.transform)[5] *= -1;
  const std::int64_t y = grid.size.height / 3;
  const std::vector<float> row = row_of(copy, y);
  return !difference(flipped, copied, tolerance_cells) &&
         (row != row_of(original, y) || row == row_of(original, grid.size.height - 1 - y));
}

/// Whether a row's valid cells are in the copy too, to five digits of the largest. It may be upside
/// down.
bool keeps_row(GDALDatasetH original, GDALDatasetH copy, std::int64_t y) {
  const std::vector<float> wanted = values_in_row(original, y);
  float largest = 0;
  for (const float value : wanted) largest = std::fmax(largest, std::abs(value));
  const auto is_kept = [&](float value, float got) {
    return std::isnan(value) || std::abs(got - value) <= 1e-5 * largest;
  };
  return std::ranges::equal(wanted, values_in_row(copy, y), is_kept) ||
         std::ranges::equal(wanted, values_in_row(copy, GDALGetRasterYSize(copy) - 1 - y), is_kept);
}

bool keeps_values(GDALDatasetH original, GDALDatasetH copy) {
  // Many formats decode all the rows above the one that is asked for.
  constexpr int most_cells_above = 1 << 22;
  const int inner =
      std::min(GDALGetRasterYSize(original) / 2, most_cells_above / GDALGetRasterXSize(original));
  return keeps_row(original, copy, 0) && keeps_row(original, copy, inner);
}

bool can_read(const std::string& driver) {
  return GDALGetMetadataItem(GDALGetDriverByName(driver.c_str()), GDAL_DCAP_OPEN, nullptr) !=
         nullptr;
}

std::optional<std::string> lost_georeference(const Grid& grid, const Grid& copied) {
  if (grid.size != copied.size) return std::nullopt;  // it is reprojected, as was asked
  if (grid.transform && !copied.transform) return "the geotransform";
  if (!grid.control_points.empty() && copied.control_points.empty()) return "the control points";
  if (!grid.rpc.empty() && copied.rpc.empty()) return "the RPCs";
  if (grid.crs.wkt.empty() || is_same_crs(grid.crs, copied.crs)) return std::nullopt;
  if (copied.crs.wkt.empty()) return "the CRS";
  return "the CRS, which before and after is " + contrast(grid.crs, copied.crs);
}

}  // namespace

void check_disk_is_not_full(const std::filesystem::path& folder, const std::string& name) {
  try {
    // A limit on a file's size is met by the largest, and a full disk by any.
    std::optional<std::filesystem::directory_entry> largest;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file() && (!largest || entry.file_size() > largest->file_size()))
        largest = entry;
    }
    if (!largest) return;
    const os::File file(*largest);
    const std::uint64_t size = file.size();
    file.write(size, Buffer(4 * kib));
    file.resize(size);
  } catch (const std::system_error& error) {
    fail(ErrorKind::output, "cannot write {}: {}", name, error.code().message());
  }
}

void check_copy(GDALDatasetH original, const std::filesystem::path& path, const std::string& name,
                const OutputFormat& format, const Warn& warn) {
  if (std::error_code absent; !std::filesystem::exists(path, absent)) {
    fail(ErrorKind::usage,
         "the {} driver writes no file called {}; give it that format's own extension",
         format.driver, name);
  }
  const GdalMessages ignored;
  const Dataset copy(GDALOpen(path.c_str(), GA_ReadOnly));
  if (!copy && can_read(format.driver))
    warn(fmt::format("{}: the {} driver cannot open what it has written", name, format.driver));
  if (!copy || GDALGetRasterCount(copy.get()) == 0) return;

  if ((mask_flags(original) & ~mask_flags(copy.get()) & GMF_PER_DATASET) != 0) {
    fail(ErrorKind::usage, "{} files cannot hold a mask; give --nodata a value", format.driver);
  }
  if (mask_flags(copy.get()) == GMF_ALL_VALID) {
    warn(fmt::format(
        "{}: the file does not record the nodata value, so any missing cells look like data",
        name));
  } else if (mask_flags(copy.get()) == GMF_NODATA && is_lossy(format)) {
    warn(
        fmt::format("{}: values are not stored exactly, so missing cells may come to look like "
                    "data; --nodata none writes a mask",
                    name));
  }

  // Formats that have a tiling scheme or a CRS of their own reproject on purpose.
  const Grid grid = read_grid(original);
  const Grid copied = read_grid(copy.get());
  const bool is_comparable = grid.transform && copied.transform && grid.size == copied.size &&
                             (copied.crs.wkt.empty() || is_same_crs(grid.crs, copied.crs));
  if (is_comparable && !is_in_the_same_place(original, grid, copy.get(), copied)) {
    fail(ErrorKind::usage,
         "{} files cannot hold this grid, so {} would lie in the wrong place; write a GeoTIFF, or "
         "make the input north-up with gdalwarp",
         format.driver, name);
  }
  if (const auto lost = lost_georeference(grid, copied))
    warn(fmt::format("{}: the {} driver has not kept {}; a GeoTIFF would", name, format.driver,
                     *lost));
  const bool is_alike =
      grid.size == copied.size && GDALGetRasterCount(original) == GDALGetRasterCount(copy.get());
  if (is_alike && !is_lossy(format) && !keeps_values(original, copy.get())) {
    warn(
        fmt::format("{}: the {} driver has changed some values, or made them missing; try another "
                    "--ot, --nodata or --co",
                    name, format.driver));
  }
}

}  // namespace rasterproc
