#include "io/read/file_source.hpp"

#include <atomic>
#include <limits>

#include "core/location.hpp"
#include "core/pixel_type.hpp"
#include "core/pool.hpp"
#include "io/checks/check_input.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/georeference.hpp"
#include "io/read/reading_plan.hpp"
#include "io/read/tiff_decoders.hpp"
#include "io/remote/remote_files.hpp"
#include "raster/views.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {
namespace {

/// Blocks side by side, until they have `least_cells` or span the raster.
Size widened(Size block, Size raster, std::int64_t least_cells) {
  while (block.area() < least_cells && block.width < raster.width) block.width *= 2;
  return block;
}

/// See FileRequest::shrink. An overview's sides are rounded, so it may be a cell narrower.
std::optional<int> overview_for(GDALDatasetH dataset, int shrink) {
  if (shrink == 1 || GDALGetRasterCount(dataset) == 0) return std::nullopt;
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  std::optional<int> best;
  int best_width = GDALGetRasterXSize(dataset);
  const int least_width = best_width / shrink;
  for (int level = 0; level < GDALGetOverviewCount(band); ++level) {
    const int width = GDALGetRasterBandXSize(GDALGetOverview(band, level));
    if (width < least_width || width >= best_width) continue;
    best = level;
    best_width = width;
  }
  return best;
}

/// One thread's handles on the file, since a GDAL dataset is not thread-safe.
struct Handle {
  Dataset dataset;
  std::unique_ptr<PredictedBlocks> predicted;
};

class GdalSource final : public BlockSource {
 public:
  GdalSource(const std::string& path, FileRequest request,
             const std::shared_ptr<RemoteFiles>& remote)
      : path_(remote->guarded(path)), open_options_(request.open_options), remote_(remote) {
    const ReadSettings settings;
    const NoListing no_listing(request.is_one_of_many);
    GdalMessages messages;
    if (request.outlined != nullptr) open_instead(request.outlined->outline());
    Dataset dataset = open_dataset(messages);
    Mosaic own(dataset.get(), path_);
    if (auto guarded =
            own.renamed([&](const std::string& name) { return remote->guarded(name); })) {
      has_remote_parts_ = true;
      open_instead(std::move(*guarded));
      dataset = open_dataset(messages);
      own = Mosaic(dataset.get(), path_);
    }
    if (const std::optional<int> level = overview_for(dataset.get(), request.shrink)) {
      open_options_.push_back(fmt::format("OVERVIEW_LEVEL={}", *level));
      dataset = open_dataset(messages);
      own = Mosaic(dataset.get(), path_);
    }
    const Mosaic& mosaic = request.outlined != nullptr ? *request.outlined : own;
    raster_ = read_raster_info(dataset.get(), request.bands, path_,
                               request.detail == FileRequest::Detail::all);
    // A set's mosaic has no RPCs, and to look for them takes 26 requests for each remote file.
    if (request.detail == FileRequest::Detail::all &&
        !(request.is_one_of_many && raster_.grid.transform))
      raster_.grid.rpc = read_rpc(dataset.get());
    if (request.crs) raster_.grid.crs = *request.crs;
    band_numbers_ = numbers_of(request.bands);
    for (std::size_t i = 0;
         request.detail == FileRequest::Detail::stored_values && i < request.bands.size(); ++i)
      raster_.bands[i] = {raster_.bands[i].type, request.bands[i].nodata};
    messages.pass_on_failures(*remote_, path_);
    check_input(dataset.get(), mosaic, raster_, band_numbers_, *remote_);
    choose_blocks(dataset.get(), mosaic.parts(band_numbers_[0]), request.is_layer);
    messages.pass_on_warnings(*remote_, path_);
    handles_.give_back(handle_for(std::move(dataset)));
  }

  [[nodiscard]] const Raster& raster() const override { return raster_; }
  [[nodiscard]] int most_readers() const override { return most_readers_; }
  [[nodiscard]] std::uint64_t codec_bytes() const override { return codec_bytes_; }

  [[nodiscard]] bool has_remote_parts() const override { return has_remote_parts_; }
  [[nodiscard]] std::string remote_version() const override { return remote_->first_version(); }
  void check_remote_unchanged() override { remote_->check_unchanged(); }
  void read(const Rect& cells, const Rect& needed, std::byte* block) override {
    remote_->run([&] {
      with_handle([&](const Handle& handle) {
        return read_values(handle, cells, needed, block) &&
               read_masks(handle.dataset.get(), cells, needed, block);
      });
    });
  }

  [[nodiscard]] BandReader band_reader() override {
    if (!is_seekable()) return nullptr;
    return [this](std::size_t band, const Rect& cells, const View& values, const View& mask) {
      remote_->run([&] {
        with_handle([&](const Handle& handle) {
          GDALDatasetH dataset = handle.dataset.get();
          const int number = band_numbers_[band];
          return read_layer(GDALGetRasterBand(dataset, number), cells, values) &&
                 (!raster_.bands[band].has_mask || read_mask(dataset, number, cells, mask));
        });
      });
    };
  }

 private:
  /// `read` returns whether it has succeeded.
  void with_handle(const std::function<bool(const Handle&)>& read) {
    const ReadSettings settings;
    GdalMessages messages;
    Handle handle = handles_.take([this] {
      const GdalMessages repeated;  // the warnings were passed on when the file was first opened
      return handle_for(open_dataset(repeated));
    });
    const bool done = read(handle);
    if (!done) {
      const std::scoped_lock lock(failures_mutex_);
      messages.share_failures(last_failures_);
    }
    handles_.give_back(std::move(handle));
    messages.check(done, ErrorKind::input, "read", path_);
    // Warnings are capped, because a damaged file may raise a different one for every block.
    constexpr int most_warnings = 5;
    for (const std::string& warning : messages.take_warnings()) {
      if (warnings_++ < most_warnings) remote_->warn("{}: {}", path_, warning);
    }
  }

  void open_instead(std::string vrt_text) {
    if (!vrt_text_)
      open_options_.insert(open_options_.begin(),
                           fmt::format("ROOT_PATH={}", CPLGetDirname(path_.c_str())));
    vrt_text_ = std::move(vrt_text);
  }

  [[nodiscard]] Dataset open_dataset(const GdalMessages& messages) const {
    Dataset dataset(GDALOpenEx(vrt_text_.value_or(path_).c_str(),
                               GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, nullptr,
                               option_list(open_options_, "`--oo`").get(), nullptr));
    // A driver may complain of some metadata, and still deliver the cells.
    if (!dataset) messages.check(false, ErrorKind::input, "open", path_);
    return dataset;
  }

  [[nodiscard]] Handle handle_for(Dataset dataset) const {
    const char* predictor = GDALGetMetadataItem(dataset.get(), "PREDICTOR", "IMAGE_STRUCTURE");
    const bool may_suit =
        reads_file_blocks_ && is_seekable() && predictor != nullptr && *predictor != '1';
    return {std::move(dataset), may_suit ? PredictedBlocks::open(path_, raster_) : nullptr};
  }

  [[nodiscard]] bool is_seekable() const { return !Location(path_).is_stream(); }

  void choose_blocks(GDALDatasetH dataset, const std::vector<MosaicPart>& parts, bool is_layer) {
    const std::int64_t least_cells = least_block_cells(band_numbers_.size()) / (is_layer ? 4 : 1);
    const bool is_remote = Location(path_).is_remote();
    GDALRasterBandH first = GDALGetRasterBand(dataset, band_numbers_[0]);
    const Size size = raster_.grid.size;
    file_block_ = block_of(first);
    const bool is_plain_tiff = format_of(dataset) == "GTiff" &&
                               GDALGetRasterDataType(first) == gdal_type(raster_.bands[0].type);
    if (is_plain_tiff && file_block_.width == size.width && is_seekable()) {
      strips_ = StripStream::open(path_, raster_, band_numbers_);
    }
    const ReadingPlan plan =
        strips_ ? ReadingPlan{.block = grouped({size.width, 1}, size, least_cells),
                              .codec_bytes = strips_->memory_bytes()}
                : plan_reading(dataset, band_numbers_[0], path_, parts, least_cells);
    // GDAL joins the ranges of what is read in one call, and a row of tiles is usually one range.
    const bool joins_tiles =
        is_remote && is_plain_tiff && !is_layer && file_block_.width < size.width;
    raster_.block = joins_tiles ? widened(file_block_, size, 2 * least_cells) : plan.block;
    raster_.part = plan.part;
    if (plan.is_parallel) most_readers_ = std::numeric_limits<int>::max();
    codec_bytes_ = plan.codec_bytes;
    reads_file_blocks_ =
        is_plain_tiff && !strips_ && !is_remote && plan.block.width == file_block_.width;
  }

  bool read_values(const Handle& handle, const Rect& cells, const Rect& needed,
                   std::byte* block) const {
    if (!strips_) {
      return reads_file_blocks_ ? read_file_blocks(handle, cells, block)
                                : read_through_cache(handle.dataset.get(), cells, needed, block);
    }
    with_error_prefix(ErrorKind::input, "cannot read " + path_,
                      [&] { strips_->read(raster_, cells, block); });
    return true;
  }

  /// Decodes the file's blocks straight into `block`, bypassing GDAL's cache.
  bool read_file_blocks(const Handle& handle, const Rect& cells, std::byte* block) const {
    for (std::int64_t row = 0; row < cells.height; row += file_block_.height) {
      for (std::size_t band = 0; band < band_numbers_.size(); ++band) {
        const std::size_t skipped =
            static_cast<std::size_t>(row * file_block_.width) * size_of(raster_.bands[band].type);
        std::byte* values = block + raster_.values_offset(band) + skipped;
        if (handle.predicted &&
            handle.predicted->read(band_numbers_[band], {cells.x, cells.y + row}, values))
          continue;
        if (GDALReadBlock(GDALGetRasterBand(handle.dataset.get(), band_numbers_[band]),
                          static_cast<int>(cells.x / file_block_.width),
                          static_cast<int>((cells.y + row) / file_block_.height),
                          values) != CE_None) {
          return false;
        }
      }
    }
    return true;
  }

  /// Reads only the needed cells, since each of a block's others may be in another mosaic part.
  bool read_through_cache(GDALDatasetH dataset, const Rect& cells, const Rect& part,
                          std::byte* block) const {
    // Band by band, GDAL would decode an interleaved block again for each of many bands.
    if (band_numbers_.size() > 1 && raster_.has_alike_bands()) {
      return read_layers(dataset, band_numbers_, part,
                         part_of(values_in(raster_, 0, block), moved(part, -cells.x, -cells.y)),
                         raster_.values_offset(1));
    }
    for (std::size_t band = 0; band < band_numbers_.size(); ++band) {
      const View into = part_of(values_in(raster_, band, block), moved(part, -cells.x, -cells.y));
      if (!read_layer(GDALGetRasterBand(dataset, band_numbers_[band]), part, into)) return false;
    }
    return true;
  }

  bool read_masks(GDALDatasetH dataset, const Rect& cells, const Rect& part,
                  std::byte* block) const {
    for (std::size_t band = 0; band < band_numbers_.size(); ++band) {
      if (raster_.bands[band].has_mask &&
          !read_mask(dataset, band_numbers_[band], part,
                     part_of(mask_in(raster_, band, block), moved(part, -cells.x, -cells.y))))
        return false;
    }
    return true;
  }

  std::string path_;
  std::vector<std::string> open_options_;
  std::optional<std::string> vrt_text_;  ///< What is opened instead: an outline, or guarded parts.
  bool has_remote_parts_ = false;
  std::shared_ptr<RemoteFiles> remote_;
  std::atomic<std::int64_t> warnings_ = 0;
  std::mutex failures_mutex_;
  std::vector<std::string> last_failures_;  ///< A VRT says only once why it cannot open a part.
  std::vector<int> band_numbers_;
  Raster raster_;
  Size file_block_;
  bool reads_file_blocks_ = false;
  int most_readers_ = 1;
  std::uint64_t codec_bytes_ = 0;
  std::unique_ptr<StripStream> strips_;
  Pool<Handle> handles_;
};

}  // namespace

std::unique_ptr<BlockSource> open_source(const std::string& path, const FileRequest& request,
                                         JobContext& context) {
  start_gdal();
  std::shared_ptr<RemoteFiles> remote;
  std::unique_ptr<BlockSource> source;
  const auto open = [&](bool takes_bare_urls) {
    remote = std::make_shared<RemoteFiles>(context, takes_bare_urls);
    if (!request.is_one_of_many) remote->expect_sidecars_of(path);
    remote->run([&] { source = std::make_unique<GdalSource>(path, request, remote); });
  };
  try {
    open(true);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::input || !remote->may_open_unguarded()) throw;
    if (remote->lacks_ranges())
      context.warn(
          "{} is downloaded whole, without any sidecar, since the server cannot send a part of a "
          "file",
          path);
    open(false);
  }
  return source;
}

}  // namespace rasterproc
