#pragma once

#include <tiffio.h>

#include <string>

#include "io/gdal/gdal.hpp"
#include "os/files.hpp"

namespace rasterproc {

/// A TIFF that is open in libtiff, through GDAL's virtual file system. For one thread at a time.
class TiffFile {
 public:
  /// If `mapped`, the file is memory-mapped, which saves libtiff a copy of each encoded block.
  TiffFile(const std::string& path, bool mapped);

  /// Whether the file is open, and libtiff would decode the values that GDAL gives for `raster`.
  [[nodiscard]] bool holds(const Raster& raster) const;

  [[nodiscard]] TIFF* handle() const { return tiff_.get(); }
  /// The mapping is empty if none was asked for, or the file could not be mapped.
  [[nodiscard]] const os::MappedFile& mapping() const { return mapping_; }

  template <typename Value>
  [[nodiscard]] Value tag(std::uint32_t name) const {
    Value value{};
    TIFFGetFieldDefaulted(handle(), name, &value);
    return value;
  }

  /// How many bands a block holds.
  [[nodiscard]] std::size_t samples() const;

  /// Unless `succeeded`, throws the reason that libtiff gave. The caller adds the name of the file.
  void check(bool succeeded) const;

 private:
  struct Callbacks;

  VirtualFile file_;
  os::MappedFile mapping_;
  std::string error_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace rasterproc
