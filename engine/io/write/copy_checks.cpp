#include "io/write/copy_checks.hpp"

#include <tuple>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/georeference.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"

namespace rasterproc {
namespace {

int mask_flags(GDALDatasetH dataset) { return GDALGetMaskFlags(GDALGetRasterBand(dataset, 1)); }

bool is_lossy(const OutputFormat& format) {
  const StringList options = option_list(format.copy_options.value(), "`--co`");
  const std::string codec = lower_case(options.value("COMPRESS", format.driver.c_str()));
  return codec == "jpeg" || codec == "webp" || options.has("NBITS");
}

std::vector<float> row_of(GDALDatasetH dataset, std::int64_t y) {
  std::vector<float> row(static_cast<std::size_t>(GDALGetRasterXSize(dataset)));
  const Rect cells{0, y, std::ssize(row), 1};
  std::ignore = read_layer(GDALGetRasterBand(dataset, 1), cells, {row.data(), cells.size()});
  return row;
}

/// Whether the copy lies where the original does. A format that is always north-up may flip the
/// geotransform, and must then have flipped the rows too.
bool is_in_the_same_place(GDALDatasetH original, const Grid& grid, GDALDatasetH copy,
                          const Grid& copied) {
  constexpr double tolerance_cells = 0.5;  // some formats keep only a few digits
  if (!difference(grid, copied, tolerance_cells)) return true;
  Grid flipped = cropped(grid, {0, grid.size.height, grid.size.width, grid.size.height});
  (*flipped.transform)[2] *= -1;
  (*flipped.transform)[5] *= -1;
  const std::int64_t y = grid.size.height / 3;
  const std::vector<float> row = row_of(copy, y);
  return !difference(flipped, copied, tolerance_cells) &&
         (row != row_of(original, y) || row == row_of(original, grid.size.height - 1 - y));
}

bool can_read(const std::string& driver) {
  return GDALGetMetadataItem(GDALGetDriverByName(driver.c_str()), GDAL_DCAP_OPEN, nullptr) !=
         nullptr;
}

std::optional<std::string> lost_georeference(const Grid& grid, const Grid& copied) {
  if (grid.size != copied.size) return std::nullopt;  // the driver has reprojected, as asked
  if (grid.transform && !copied.transform) return "the geotransform";
  if (!grid.control_points.empty() && copied.control_points.empty()) return "the control points";
  if (!grid.rpc.empty() && copied.rpc.empty()) return "the RPCs";
  if (grid.crs.wkt.empty() || is_same_crs(grid.crs, copied.crs)) return std::nullopt;
  if (copied.crs.wkt.empty()) return "the CRS";
  return "the CRS, which before and after is " + contrast(grid.crs, copied.crs);
}

}  // namespace

void check_disk_is_not_full(const Location& folder, const std::string& name) {
  // The largest file is probed: any would meet a full disk, but only it a limit on file size.
  std::error_code unknown;
  std::optional<Location> largest;
  std::uintmax_t most_bytes = 0;
  for (const Location& file : os::entries_below(folder)) {
    const std::uintmax_t bytes = std::filesystem::file_size(file, unknown);
    if (unknown || os::is_real_folder(file) || (largest && bytes <= most_bytes)) continue;
    largest = file;
    most_bytes = bytes;
  }
  if (!largest) return;
  with_error_prefix(ErrorKind::output, "cannot write " + name, [&] {
    const os::File file(*largest);
    const std::uint64_t size = file.size();
    file.write(size, Buffer(4 * kib));
    file.resize(size);
  });
}

void check_mask_is_kept(GDALDatasetH original, GDALDatasetH copy, const OutputFormat& format) {
  if ((mask_flags(original) & ~(copy != nullptr ? mask_flags(copy) : 0) & GMF_PER_DATASET) != 0)
    fail(ErrorKind::usage, "{} files cannot hold a mask; give `--nodata` a value", format.driver);
}

void check_copy(GDALDatasetH original, const Location& path, const std::string& name,
                const OutputFormat& format, JobContext& context) {
  if (std::error_code absent; !std::filesystem::exists(path, absent)) {
    fail(ErrorKind::usage,
         "the {} driver writes no file called {}; give it that format's own extension",
         format.driver, name);
  }
  const GdalMessages ignored;
  const Dataset copy(GDALOpen(path.c_str(), GA_ReadOnly));
  if (!copy && can_read(format.driver))
    context.warn("{}: the {} driver cannot open what it has written", name, format.driver);
  if (!copy || GDALGetRasterCount(copy.get()) == 0) return;

  check_mask_is_kept(original, copy.get(), format);
  if (mask_flags(copy.get()) == GMF_ALL_VALID && mask_flags(original) != GMF_ALL_VALID) {
    context.warn(
        "{}: the file does not record the nodata value, so any missing cells look like data", name);
  } else if (mask_flags(copy.get()) == GMF_NODATA && is_lossy(format)) {
    context.warn(
        "{}: values are not stored exactly, so missing cells may come to look like "
        "data; `--nodata none` writes a mask",
        name);
  }

  // Formats that have a tiling scheme or a CRS of their own reproject on purpose.
  Grid grid = read_grid(original);
  Grid copied = read_grid(copy.get());
  grid.rpc = read_rpc(original);
  copied.rpc = read_rpc(copy.get());
  const bool is_comparable = grid.transform && copied.transform && grid.size == copied.size &&
                             (copied.crs.wkt.empty() || is_same_crs(grid.crs, copied.crs));
  if (is_comparable && !is_in_the_same_place(original, grid, copy.get(), copied)) {
    fail(ErrorKind::usage,
         "{} files cannot hold this grid, so {} would lie in the wrong place; write a GeoTIFF, or "
         "make the input north-up, as with gdalwarp",
         format.driver, name);
  }
  if (const auto lost = lost_georeference(grid, copied))
    context.warn("{}: the {} driver has not kept {}; a GeoTIFF would", name, format.driver, *lost);
}

}  // namespace rasterproc
