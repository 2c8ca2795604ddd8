#pragma once

#include "core/block_grid.hpp"
#include "core/location.hpp"
#include "io/tiff/directory.hpp"
#include "io/tiff/predictor.hpp"
#include "io/tiff/settings.hpp"

namespace rasterproc {

/// Values of TIFF's Compression tag. Those not named here are valid too, and GDAL encodes them.
enum class Compression { none = 1, deflate = 8, zstd = 50'000 };

struct Codec {
  Compression compression = Compression::none;
  Predictor predictor = Predictor::none;
  int level = 0;
  std::vector<std::string> gdal_options{};  ///< Used only for a codec that GDAL encodes.
};

/// The images that a TIFF holds for a raster, and where each block's bytes belong among them.
///
/// Level 0 is the raster, and the others are its overviews. A level has an image for the values,
/// and another if there is a mask. A block of the raster is one *piece* of the values' image, or
/// one for each band if those are stored apart, and then one of the mask's.
class TiffImages {
 public:
  /// Has GDAL describe the raster in a temporary file at `path`. Any side-cars stay.
  TiffImages(const Location& path, const Raster& raster, const TiffSettings& settings);

  /// Has GDAL describe the raster again, with other metadata. The blocks stay as they are.
  void redescribe(const Location& path, const Raster& raster, const TiffSettings& settings);

  [[nodiscard]] int levels() const { return static_cast<int>(grids_.size()); }
  [[nodiscard]] const BlockGrid& grid(int level) const {
    return grids_[static_cast<std::size_t>(level)];
  }
  [[nodiscard]] bool has_mask() const { return has_mask_; }
  [[nodiscard]] bool is_tiled() const {
    return directories_[0].fields.contains(TiffTag::tile_width);
  }
  [[nodiscard]] std::size_t value_pieces() const { return value_pieces_; }
  [[nodiscard]] std::size_t pieces() const { return value_pieces_ + (has_mask_ ? 1 : 0); }
  [[nodiscard]] const Codec& codec() const { return codec_; }

  [[nodiscard]] Extent& extent(int level, std::int64_t block, std::size_t piece);
  /// The directories of all images, in the order that a COG requires.
  [[nodiscard]] std::span<const TiffDirectory> directories() const { return directories_; }

 private:
  void add_overviews(const Raster& raster, int count);

  bool has_mask_;
  std::size_t value_pieces_ = 1;
  Codec codec_;
  std::vector<BlockGrid> grids_;
  std::vector<TiffDirectory> directories_;
};

}  // namespace rasterproc
