#pragma once

#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "support/cells.hpp"

namespace rasterproc::test {

using Names = std::vector<std::string>;

/// Runs each test in an empty folder of its own.
class InFolder : public testing::Test {
 protected:
  InFolder();
  ~InFolder() override;

  /// The names in the test's folder, sorted.
  static std::vector<std::string> listing();

  /// Runs a script in which `rasterproc` is the program, and returns its exit status.
  int shell(const std::string& script);

  std::string out;  ///< What the last script printed.
  std::string err;

 private:
  std::filesystem::path before_;
  std::filesystem::path folder_;
};

std::string write_text(const std::string& path, std::string_view text);
std::string read_text(const std::string& path);

struct RasterOptions {
  std::string type = "Float32";
  std::optional<std::array<double, 6>> transform = {{500'000, 1, 0, 5'000'000, 0, -1}};
  std::string crs = "EPSG:32632";
  std::optional<double> nodata{};  ///< The value that missing cells are stored as.
  bool mask = false;               ///< Whether a mask hides the missing cells, which hold 0.
  double scale = 1;
  double offset = 0;
  std::string unit{};
  std::vector<std::string> creation{};
};

/// Writes a GeoTIFF with GDAL alone, and returns its path.
std::string write_raster(const std::string& path, const std::vector<Cells>& bands,
                         const RasterOptions& options = {});
/// Writes a file that GDAL opens but finds no band in.
std::string write_empty_raster(const std::string& path);
/// The numbers in the file, with NaN where GDAL's mask hides them.
Cells read_raster(const std::string& path, int band = 1);

/// The numbers in an overview. Levels count from 1.
Cells read_overview(const std::string& path, int level, int band = 1);

/// A band's bytes as GDAL decodes them, without any conversion.
std::string stored_bytes(const std::string& path, int band = 1);

/// Whether GDAL has its netCDF driver, which is a plugin in some builds.
bool has_netcdf();

/// These four functions run the GDAL utilities of the same names.
std::string gdalinfo(const std::string& path);
std::string gdal_translate(const std::string& from, const std::string& to,
                           const std::vector<std::string>& arguments = {});
std::string gdalbuildvrt(const std::string& path, const std::vector<std::string>& parts,
                         const std::vector<std::string>& arguments = {});
std::string gdalwarp(const std::string& from, const std::string& to,
                     const std::vector<std::string>& arguments);
/// Writes one overview of half the size to a .ovr file.
void gdaladdo(const std::string& path, const std::string& resampling);
/// Writes a dataset with one empty layer of points, called "wells".
std::string write_vectors(const std::string& path, const std::string& format,
                          const std::string& crs);

}  // namespace rasterproc::test
