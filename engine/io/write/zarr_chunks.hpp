#pragma once

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "io/write/output_format.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// What a store's one array is called: as the store is, unless GDAL gives that name to an axis.
std::string zarr_array_name(const Location& store);

/// Writes a raster's blocks as the chunks of an uncompressed Zarr store, which GDAL then describes.
class ZarrChunks {
 public:
  /// Whether the format is Zarr, with none of the options that only GDAL's own copy can heed.
  static bool suits(const OutputFormat& format, const Raster& raster);

  /// The chunks wait in `folder`, which it makes anew. `raster` must outlive it.
  ZarrChunks(Location folder, const Raster& raster);

  /// Any thread may call it. It clears what the block has beyond `cells`.
  void write(const Rect& cells, std::byte* block) const;

  /// Makes the store, with the description of the TIFF `model`, and moves the chunks into it.
  /// Messages call it `name`.
  void finish(const Location& model, const Location& store, const std::string& name,
              const OutputFormat& format, JobContext& context) const;

 private:
  [[nodiscard]] Location chunk_of(std::size_t band, const Rect& cells) const;
  [[nodiscard]] std::string name_of(const Rect& cells) const;

  Location folder_;
  const Raster& raster_;
};

}  // namespace rasterproc
