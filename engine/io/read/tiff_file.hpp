#pragma once

#include <cpl_vsi.h>
#include <tiffio.h>

#include <string>

#include "core/system.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// A TIFF that is open in libtiff, by any path that GDAL takes. For one thread at a time.
class TiffFile {
 public:
  /// libtiff copies a block as it is in the file before it decodes it, unless the file is `mapped`.
  TiffFile(const std::string& path, bool mapped);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  /// Whether it is open, and libtiff finds in it the values that GDAL gives for `raster`.
  [[nodiscard]] bool holds(const Raster& raster) const;

  [[nodiscard]] TIFF* handle() const { return tiff_; }
  /// Empty if the file is not mapped after all.
  [[nodiscard]] const os::MappedFile& mapping() const { return mapping_; }

  template <typename Value>
  [[nodiscard]] Value tag(std::uint32_t name) const {
    Value value{};
    TIFFGetFieldDefaulted(tiff_, name, &value);
    return value;
  }

  /// How many bands a block holds.
  [[nodiscard]] std::size_t samples() const;

  /// Throws libtiff's reason as an input error, which leaves it to the caller to name the file.
  void check(bool succeeded) const;

 private:
  struct Procedures;

  VSILFILE* file_;
  os::MappedFile mapping_;
  std::string error_;
  TIFF* tiff_ = nullptr;
};

}  // namespace rasterproc
