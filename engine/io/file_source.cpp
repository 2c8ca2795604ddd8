#include "io/file_source.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <mutex>

#include "core/pixel_type.hpp"
#include "core/rect.hpp"
#include "core/text.hpp"
#include "io/bands.hpp"
#include "io/georeference.hpp"

namespace rasterproc {
namespace {

/// Formats that are cheap to open again, quick to seek in, and hold no global lock.
constexpr std::array parallel_formats{"GTiff", "VRT",     "HFA",  "ENVI",
                                      "EHdr",  "SRTMHGT", "GPKG", "JP2OpenJPEG"};

/// GDAL's settings for reading, on this thread and while this lives.
struct ReadSettings {
  // The engine has its own threads, and GDAL's can corrupt data or deadlock from 3.6.0 to 3.7.2.
  CPLConfigOptionSetter threads{"GDAL_NUM_THREADS", "1", false};
  // Handles of a mosaic that different threads use must not share their parts.
  CPLConfigOptionSetter parts{"VRT_SHARED_SOURCE", "0", false};
  // Otherwise the lost part of a JPEG that was cut short is grey.
  CPLConfigOptionSetter jpeg{"GDAL_ERROR_ON_LIBJPEG_WARNING", "YES", true};
};

/// Scanlines and small tiles are read several at a time.
Size grouped(Size block, Size raster, std::int64_t least_cells) {
  while (block.area() < least_cells) {
    const bool can_widen = block.width < raster.width;
    const bool can_deepen = block.height < raster.height;
    if (!can_widen && !can_deepen) break;
    (can_widen && (block.width < block.height || !can_deepen) ? block.width : block.height) *= 2;
  }
  return block;
}

class GdalSource final : public Source {
 public:
  GdalSource(std::string path, std::vector<std::string> open_options,
             const std::vector<BandRequest>& bands, Warn warn)
      : path_(std::move(path)), open_options_(std::move(open_options)), warn_(std::move(warn)) {
    const ReadSettings settings;
    GdalMessages messages;
    Dataset dataset = open_dataset(messages);
    for (const BandRequest& request : bands) {
      raster_.bands.push_back(read_band(dataset.get(), request, path_));
      band_numbers_.push_back(request.number);
    }
    raster_.grid = read_grid(dataset.get());
    choose_blocks(dataset.get());
    messages.pass_on_warnings(warn_, path_);
    idle_.push_back(std::move(dataset));
  }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return most_readers_; }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return codec_bytes_; }

  void read(const Rect& cells, std::byte* block) override {
    const ReadSettings settings;
    GdalMessages messages;
    Dataset dataset = lease();
    const bool done = (reads_file_blocks_ ? read_file_blocks(dataset.get(), cells, block)
                                          : read_through_cache(dataset.get(), cells, block)) &&
                      read_masks(dataset.get(), cells, block);
    give_back(std::move(dataset));
    messages.check(done, ErrorKind::input, "read", path_);
    // A damaged file may have something new to say about every block.
    constexpr int most_warnings = 5;
    messages.pass_on_warnings(
        [this](const std::string& text) {
          if (warnings_++ < most_warnings) warn_(text);
        },
        path_);
  }

 private:
  [[nodiscard]] Dataset open_dataset(const GdalMessages& messages) const {
    Dataset dataset(GDALOpenEx(path_.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, nullptr,
                               option_list(open_options_, "--oo").List(), nullptr));
    // A driver may complain of some metadata, and still deliver the cells.
    if (!dataset) messages.check(false, ErrorKind::input, "open", path_);
    return dataset;
  }

  void choose_blocks(GDALDatasetH dataset) {
    const std::string format = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    const bool is_stream = path_.starts_with("/vsistdin") || path_.starts_with("/vsigzip/") ||
                           path_.starts_with("/vsizip/") || path_.starts_with("/vsitar/");
    if (!is_stream && std::ranges::count(parallel_formats, format) > 0) {
      most_readers_ = std::numeric_limits<int>::max();
    }

    GDALRasterBandH first = GDALGetRasterBand(dataset, band_numbers_[0]);
    file_block_ = block_of(first);
    const bool is_tiff = format == "GTiff";
    const bool is_tiled = file_block_.width < raster_.grid.size.width;
    raster_.block =
        grouped(file_block_, raster_.grid.size, is_tiff && is_tiled ? 256 * 256 : 512 * 512);
    reads_file_blocks_ = is_tiff && raster_.block.width == file_block_.width &&
                         GDALGetRasterDataType(first) == gdal_type(raster_.bands[0].type);

    // A reader holds a block as it is in the file, and decoded too if that has every band in it.
    const char* interleave = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    const int bands = GDALGetRasterCount(dataset);
    const bool mixes_bands =
        bands > 1 && interleave != nullptr && lower_case(interleave) == "pixel";
    codec_bytes_ = static_cast<std::uint64_t>(file_block_.area() * (mixes_bands ? 2 * bands : 1)) *
                   size_of(raster_.bands[0].type);
  }

  /// A handle serves one thread at a time, so there are as many as there are readers at once.
  Dataset lease() {
    std::unique_lock lock(mutex_);
    if (!idle_.empty()) {
      Dataset dataset = std::move(idle_.back());
      idle_.pop_back();
      return dataset;
    }
    lock.unlock();
    const GdalMessages heard_at_the_first_opening;
    return open_dataset(heard_at_the_first_opening);
  }

  void give_back(Dataset dataset) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(dataset));
  }

  /// Straight from the file into our memory, past GDAL's cache.
  bool read_file_blocks(GDALDatasetH dataset, const Rect& cells, std::byte* block) const {
    for (std::int64_t row = 0; row < cells.height; row += file_block_.height) {
      for (std::size_t band = 0; band < band_numbers_.size(); ++band) {
        const std::size_t skipped =
            static_cast<std::size_t>(row * file_block_.width) * size_of(raster_.bands[band].type);
        if (GDALReadBlock(GDALGetRasterBand(dataset, band_numbers_[band]),
                          static_cast<int>(cells.x / file_block_.width),
                          static_cast<int>((cells.y + row) / file_block_.height),
                          block + raster_.values_offset(band) + skipped) != CE_None) {
          return false;
        }
      }
    }
    return true;
  }

  bool read_through_cache(GDALDatasetH dataset, const Rect& cells, std::byte* block) const {
    for (std::size_t band = 0; band < band_numbers_.size(); ++band) {
      if (!read_layer(GDALGetRasterBand(dataset, band_numbers_[band]), raster_.bands[band].type,
                      cells, block + raster_.values_offset(band))) {
        return false;
      }
    }
    return true;
  }

  bool read_masks(GDALDatasetH dataset, const Rect& cells, std::byte* block) const {
    for (std::size_t band = 0; band < band_numbers_.size(); ++band) {
      if (!raster_.bands[band].has_mask) continue;
      GDALRasterBandH mask = mask_of(dataset, band_numbers_[band]);
      std::byte* layer = block + raster_.mask_offset(band);
      if (GDALDataTypeIsFloating(GDALGetRasterDataType(mask)) == 0) {
        if (!read_layer(mask, PixelType::uint8, cells, layer)) return false;
        continue;
      }
      // As a byte, an alpha of 0.4 would be 0.
      std::vector<float> alpha(static_cast<std::size_t>(raster_.block.area()));
      if (!read_layer(mask, PixelType::float32, cells, alpha.data())) return false;
      std::ranges::transform(alpha, layer,
                             [](float value) { return value > 0 ? std::byte{1} : std::byte{0}; });
    }
    return true;
  }

  bool read_layer(GDALRasterBandH band, PixelType type, const Rect& cells, void* layer) const {
    const auto width = static_cast<int>(cells.width);
    const auto height = static_cast<int>(cells.height);
    const auto cell_bytes = static_cast<GSpacing>(size_of(type));
    return GDALRasterIOEx(band, GF_Read, static_cast<int>(cells.x), static_cast<int>(cells.y),
                          width, height, layer, width, height, gdal_type(type), cell_bytes,
                          cell_bytes * raster_.block.width, nullptr) == CE_None;
  }

  std::string path_;
  std::vector<std::string> open_options_;
  Warn warn_;
  std::atomic<std::int64_t> warnings_ = 0;
  std::vector<int> band_numbers_;
  Raster raster_;
  Size file_block_;
  bool reads_file_blocks_ = false;
  int most_readers_ = 1;
  std::uint64_t codec_bytes_ = 0;
  std::mutex mutex_;
  std::vector<Dataset> idle_;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::string& path,
                                    const std::vector<std::string>& open_options,
                                    const std::vector<BandRequest>& bands, const Warn& warn) {
  start_gdal();
  return std::make_unique<GdalSource>(path, open_options, bands, warn);
}

}  // namespace rasterproc
